/* Turns the signals that end a program into an error, so that unfinished files are removed. */
#include "interrupt.h"

#include "output.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

/* A job cannot stop while the driver compiles or a kernel runs. */
#define PATIENCE_US (3 * G_USEC_PER_SEC)
#define TICK_US 10000

static atomic_int caught, interrupts;
static sem_t alarm_bell;

static void
remember (int number)
{
  int none = 0, saved = errno;

  atomic_compare_exchange_strong (&caught, &none, number);
  interrupts += number == SIGINT;
  sem_post (&alarm_bell);
  errno = saved;
}

static gpointer
watch (gpointer unused)
{
  while (!caught)
    sem_wait (&alarm_bell);
  for (int waited_us = 0; waited_us < PATIENCE_US && interrupts < 2; waited_us += TICK_US)
    g_usleep (TICK_US);
  tool_output_abandon_all ();
  fprintf (stderr, "gst-cl-transcode: Stopped by a signal (%s).\n", g_strsignal (caught));
  tool_interrupt_deliver ();
  return NULL;
}

void
tool_interrupt_catch (void)
{
  struct sigaction action = { .sa_handler = remember, .sa_flags = SA_RESTART }, inherited;

  sem_init (&alarm_bell, 0, 0);
  g_thread_unref (g_thread_new ("interrupt", watch, NULL));
  sigaction (SIGINT, &action, NULL);
  sigaction (SIGTERM, &action, NULL);
  /* Whoever read the progress has gone. */
  sigaction (SIGPIPE, &action, NULL);
  if (sigaction (SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) /* nohup */
    sigaction (SIGHUP, &action, NULL);
  /* Past a limit on file size, let the write fail as it does on a full disk. */
  signal (SIGXFSZ, SIG_IGN);
}

gboolean
tool_interrupt_check (GError **error)
{
  if (caught)
    g_set_error (
        error, G_FILE_ERROR, G_FILE_ERROR_INTR, "Stopped by a signal (%s).", g_strsignal (caught));
  return !caught;
}

void
tool_interrupt_deliver (void)
{
  if (caught) {
    signal (caught, SIG_DFL);
    raise (caught);
  }
}
