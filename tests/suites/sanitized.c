#include <criterion/criterion.h>

#include "races.h"

static void stamp_each_ticket(bool is_racy) {
  char *stamps = malloc(1);
  for (int ticket = tickets_sold(2, is_racy); ticket-- > 0;) stamps[ticket] = 1;
  free(stamps);
}

Test(tickets, sound) {
  stamp_each_ticket(false);
}

Test(tickets, racy) {
  stamp_each_ticket(true);
}
