/* Turns SIGINT, SIGTERM and SIGHUP into an error, so that unfinished files are removed. */
#include "interrupt.h"

#include <signal.h>

static volatile sig_atomic_t caught;

static void
remember (int number)
{
  caught = number;
}

void
tool_interrupt_catch (void)
{
  struct sigaction always = { .sa_handler = remember, .sa_flags = SA_RESTART };
  struct sigaction once = { .sa_handler = remember, .sa_flags = SA_RESTART | SA_RESETHAND };
  struct sigaction inherited;

  sigaction (SIGINT, &once, NULL);
  sigaction (SIGTERM, &always, NULL);
  if (sigaction (SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) /* nohup */
    sigaction (SIGHUP, &always, NULL);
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
