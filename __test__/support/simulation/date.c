// Preloaded into a process, this moves its date by the number of days in the file DAYS_AHEAD_FILE.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

static int (*real_clock)(clockid_t, struct timespec *);
static const volatile signed char *days;

__attribute__((constructor)) static void start(void) {
  real_clock = dlsym(RTLD_NEXT, "clock_gettime");
  days = mmap(NULL, 1, PROT_READ, MAP_SHARED, open(getenv("DAYS_AHEAD_FILE"), O_RDONLY), 0);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  if (!real_clock) start();
  int result = real_clock(clock, time);
  if (clock == CLOCK_REALTIME) time->tv_sec += *days * 86400;
  return result;
}
