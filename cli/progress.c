#include "progress.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"

static struct {
  pthread_mutex_t lock;
  bool started, shown, ended;
  char stage[68];  // Short enough not to wrap.
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER};

double cli_elapsed_s(void) {
  static struct timespec first;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  if (!first.tv_sec && !first.tv_nsec) first = now;
  return (double)(now.tv_sec - first.tv_sec) + 1e-9 * (double)(now.tv_nsec - first.tv_nsec);
}

// Runs until the process exits, so that a quick command never waits for it.
static void *tick(void *unused) {
  for (;;) {
    nanosleep(&(struct timespec){.tv_nsec = 500000000}, NULL);
    pthread_mutex_lock(&progress.lock);
    if (!progress.ended) {
      fprintf(stderr, WIPE_LINE "%5.1f s  %s", cli_elapsed_s(), progress.stage);
      progress.shown = true;
    }
    pthread_mutex_unlock(&progress.lock);
  }
  return unused;
}

void cli_progress(const char *format, ...) {
  pthread_mutex_lock(&progress.lock);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(progress.stage, sizeof progress.stage, format, arguments);
  va_end(arguments);
  if (!progress.started && isatty(STDERR_FILENO)) {
    pthread_t ticker;
    progress.started = pthread_create(&ticker, NULL, tick, NULL) == 0;
  }
  pthread_mutex_unlock(&progress.lock);
}

void cli_progress_end(void) {
  pthread_mutex_lock(&progress.lock);
  if (progress.shown) fputs(WIPE_LINE, stderr);
  progress.ended = true;
  pthread_mutex_unlock(&progress.lock);
}
