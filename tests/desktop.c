/* A virtual display for each test, with one program on it. */
#include "desktop.h"

#include "scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDTH = 1280, HEIGHT = 720, STEP = 8, SMALLEST_PATCH = 4000, TOLERANCE = 20 };

/* The first picture waits for the compiler, on a machine that may be busy. */
enum { POLL_US = 100000, POLLS = 1800 };

static GPid server, program;

gboolean
desktop_is_available (void)
{
  static const char *const needed[] = { "Xvfb", "xdotool", "xclip" };

  for (guint i = 0; i < G_N_ELEMENTS (needed); i++) {
    g_autofree char *path = g_find_program_in_path (needed[i]);

    if (!path)
      return FALSE;
  }
  return TRUE;
}

/* A failed test runs no teardown. */
static void
die_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

static GPid
spawn (const char *const *command, const char *output, const char *errors)
{
  int output_fd = creat (scratch_path (output), 0600),
      errors_fd = creat (scratch_path (errors), 0600);
  GPid pid;

  fail_unless (g_spawn_async_with_fds (scratch_path ("."), (char **) command, NULL,
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, die_with_parent, NULL, &pid, -1, output_fd,
      errors_fd, NULL));
  close (output_fd);
  close (errors_fd);
  return pid;
}

static char *
read_file (const char *name)
{
  char *text;

  fail_unless (g_file_get_contents (scratch_path (name), &text, NULL, NULL));
  return text;
}

char *
desktop_read_output (void)
{
  return read_file ("output");
}

char *
desktop_read_errors (void)
{
  return read_file ("errors");
}

/* Sleeps, or fails the test if that has gone on too long or the program has ended. */
static void
keep_waiting (int polls, const char *what)
{
  if (polls >= POLLS || (program && waitpid (program, NULL, WNOHANG) != 0)) {
    g_autofree char *errors = read_file (program ? "errors" : "server-errors");

    fail ("%s never came. The program said: %.1500s", what, errors);
  }
  g_usleep (POLL_US);
}

static void
set_up (void)
{
  g_autofree char *size = g_strdup_printf ("%dx%dx24", WIDTH, HEIGHT);
  const char *command[] = { "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-extension",
    "GLX", "-screen", "0", size, "-fbdir", scratch_path ("."), NULL };
  g_autofree char *number = NULL;
  g_autofree char *display = NULL;

  server = spawn (command, "display", "server-errors");
  for (int polls = 0; !strchr (number = read_file ("display"), '\n'); polls++) {
    g_free (number);
    keep_waiting (polls, "The display");
  }
  display = g_strconcat (":", g_strchomp (number), NULL);
  g_setenv ("DISPLAY", display, TRUE);
  g_setenv ("GDK_BACKEND", "x11", TRUE);
  /* Nothing of the user's own desktop is to be asked or changed. */
  g_setenv ("GTK_THEME", "Adwaita", TRUE);
  g_setenv ("GDK_SCALE", "1", TRUE);
  g_setenv ("GSETTINGS_BACKEND", "memory", TRUE);
  g_setenv ("NO_AT_BRIDGE", "1", TRUE);
}

static void
end (GPid *pid)
{
  if (*pid && kill (*pid, SIGTERM) == 0)
    waitpid (*pid, NULL, 0);
  *pid = 0;
}

static void
tear_down (void)
{
  end (&program);
  end (&server);
}

void
desktop_add_to (TCase *tests)
{
  tcase_add_checked_fixture (tests, set_up, tear_down);
}

void
desktop_start (const char *const *command)
{
  program = spawn (command, "output", "errors");
}

int
desktop_wait_for_exit (void)
{
  g_autofree char *errors = NULL;
  int status;

  fail_unless (waitpid (program, &status, 0) == program);
  program = 0;
  errors = desktop_read_errors ();
  fail_unless (WIFEXITED (status), "the program crashed: %.1500s", errors);
  return WEXITSTATUS (status);
}

void
desktop_do (const char *arguments)
{
  /* With no window manager, keys go to the window under the pointer. */
  g_autofree char *command = g_strconcat ("xdotool mousemove 2 2 ", arguments, NULL);
  int status;

  fail_unless (g_spawn_command_line_sync (command, NULL, NULL, &status, NULL) && status == 0);
}

gboolean
desktop_is_near (guint32 pixel, guint32 colour)
{
  for (int shift = 0; shift < 24; shift += 8) {
    if (ABS ((int) (pixel >> shift & 0xff) - (int) (colour >> shift & 0xff)) > TOLERANCE)
      return FALSE;
  }
  return TRUE;
}

/* Xvfb keeps its screen in a file, after a header. */
static gboolean
find_patch (guint32 colour, Patch *patch)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (scratch_path ("Xvfb_screen0"), FALSE, NULL);
  const guint8 *end =
      (guint8 *) g_mapped_file_get_contents (file) + g_mapped_file_get_length (file);
  int pixels = 0;

  *patch = (Patch){ WIDTH, HEIGHT };
  for (int y = 0; y < HEIGHT; y += STEP) {
    for (int x = 0; x < WIDTH; x += STEP) {
      const guint8 *pixel = end - (gsize) 4 * ((HEIGHT - y) * WIDTH - x);
      int same = 0;

      /* Down a diagonal, which the edge of a letter does not fill. */
      while (same < STEP &&
          desktop_is_near (GST_READ_UINT32_LE (pixel + (gsize) 4 * same * (WIDTH + 1)), colour))
        same++;
      if (same < STEP)
        continue;
      *patch = (Patch){ MIN (patch->left, x), MIN (patch->top, y), MAX (patch->right, x), y };
      pixels += STEP * STEP;
    }
  }
  return pixels >= SMALLEST_PATCH;
}

Patch
desktop_wait_for_colour (guint32 colour)
{
  g_autofree char *name = g_strdup_printf ("The colour #%06x", colour);
  Patch patch, again;

  /* The first look may catch it half drawn. */
  for (int polls = 0; !find_patch (colour, &patch) || !find_patch (colour, &again) ||
       memcmp (&patch, &again, sizeof patch) != 0;
       polls++)
    keep_waiting (polls, name);
  return patch;
}

void
desktop_wait_for_error (const char *part)
{
  for (int polls = 0;; polls++) {
    g_autofree char *errors = desktop_read_errors ();

    if (strstr (errors, part))
      return;
    keep_waiting (polls, part);
  }
}

char *
desktop_wait_for_clipboard (const char *start)
{
  for (int polls = 0;; polls++) {
    g_autofree char *text = NULL;
    g_autofree char *complaint = NULL;

    fail_unless (
        g_spawn_command_line_sync ("xclip -o -selection clipboard", &text, &complaint, NULL, NULL));
    if (g_str_has_prefix (text, start))
      return g_steal_pointer (&text);
    keep_waiting (polls, start);
  }
}
