// A test with no framework: plain racy|sound STATUS [TEXT]. It exits with STATUS, or one more if it
// oversold. It prints TEXT unless it oversold, and checks its folder and variables if $FOLDER is
// set.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "races.h"

static bool is_at_home(void) {
  char here[4096];
  const char *folder = getenv("FOLDER");
  const char *list = getenv("LIST");
  return folder == NULL ||
         (getcwd(here, sizeof here) != NULL && strcmp(here, folder) == 0 && list != NULL &&
          strcmp(list, "a b:c") == 0 && getenv("GONE") == NULL && access("fixture", F_OK) == 0);
}

int main(int count, char **words) {
  if (count < 3 || !is_at_home()) return 9;
  bool oversold = tickets_sold(2, strcmp(words[1], "racy") == 0) > 1;
  puts(oversold ? "oversold" : count > 3 ? words[3] : "");
  return (int)strtol(words[2], NULL, 10) + (oversold && count == 3);
}
