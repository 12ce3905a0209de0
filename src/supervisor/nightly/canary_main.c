// The bugs that every night must find. With no argument, two threads lose an update on some
// schedules, and it exits 1. With one, it is a download client that asks, and then claims success
// with nothing written.
#include <netinet/in.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int total;

static void *add_one(void *unused) {
  pthread_mutex_lock(&lock);
  int seen = total;
  pthread_mutex_unlock(&lock);
  pthread_mutex_lock(&lock);
  total = seen + 1;
  pthread_mutex_unlock(&lock);
  return unused;
}

static int lose_an_update(void) {
  pthread_t other;
  if (pthread_create(&other, NULL, add_one, NULL) != 0) return 0;
  add_one(NULL);
  pthread_join(other, NULL);
  return total != 2;
}

static int download_nothing(void) {
  static const char start[] = "http://127.0.0.1:";
  const char *url = getenv("RIFFLE_URL");
  const char *token = getenv("RIFFLE_TOKEN");
  if (url == NULL || token == NULL || strncmp(url, start, strlen(start)) != 0) return 2;
  char *path = NULL;
  uint16_t port = (uint16_t)strtoul(url + strlen(start), &path, 10);
  const struct sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  int server = socket(AF_INET, SOCK_STREAM, 0);
  if (server < 0 || connect(server, (const struct sockaddr *)&address, sizeof address) != 0)
    return 2;
  dprintf(server, "GET %s HTTP/1.0\r\nHost: 127.0.0.1:%u\r\nAuthorization: Bearer %s\r\n\r\n", path,
          port, token);
  for (char answer[4096]; read(server, answer, sizeof answer) > 0;) continue;
  return 0;
}

int main(int count, char **words) {
  (void)words;
  return count > 1 ? download_nothing() : lose_an_update();
}
