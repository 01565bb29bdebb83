/* gst-cl-server: uploads, tunes, queues and compares videos in a browser. */
#include "catalog.h"
#include "http/api.h"
#include "tools/common/start.h"
#include "transcoder.h"
#include "workers.h"

#include <gio/gnetworking.h>
#include <glib-unix.h>
#include <locale.h>
#include <stdio.h>
#include <sys/stat.h>

#define DEFAULT_PORT 8470
#define DEFAULT_UPLOAD_GB 4000
#define MAX_UPLOAD_GB 1000000
#define MAX_JOBS 256
#define EXIT_USAGE 2

static struct {
  char *address, *devices;
  GStrv hosts, launchers, folders;
  int port, jobs;
  double upload_gb;
  gboolean version, prints_devices;
} options = { .port = DEFAULT_PORT, .upload_gb = DEFAULT_UPLOAD_GB };

static const GOptionEntry entries[] = {
  { "listen", 0, 0, G_OPTION_ARG_STRING, &options.address,
      "The IP address to listen on (default: 127.0.0.1)", "ADDRESS" },
  { "port", 0, 0, G_OPTION_ARG_INT, &options.port,
      "The port, or 0 for any (default: " G_STRINGIFY (DEFAULT_PORT) ")", "N" },
  { "host", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.hosts,
      "A name that browsers may reach the server by", "NAME" },
  { "devices", 0, 0, G_OPTION_ARG_STRING, &options.devices,
      "auto (default), all, or some from gst-cl-devices", "A,B" },
  { "jobs", 0, 0, G_OPTION_ARG_INT, &options.jobs,
      "How many run at once (default: one a device or launcher)", "N" },
  { "launcher", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.launchers,
      "A command to put before each job, such as srun", "COMMAND" },
  { "max-upload", 0, 0, G_OPTION_ARG_DOUBLE, &options.upload_gb,
      "The largest file (default: " G_STRINGIFY (DEFAULT_UPLOAD_GB) ")", "GB" },
  { "version", 0, 0, G_OPTION_ARG_NONE, &options.version, "Show the version" },
  { WORKERS_LIST_OPTION, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &options.prints_devices },
  { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.folders },
  { NULL },
};

static gboolean
parse_options (int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new ("[FOLDER]");

  g_option_context_set_summary (context,
      "Serves a page on which to upload videos, tune filters, queue jobs and compare the results.\n"
      "All is kept in FOLDER, by default ~/.local/share/gst-cl-server.");
  g_option_context_add_main_entries (context, entries, NULL);
  if (!tool_start (context, &argc, &argv, error))
    return FALSE;
  if (options.folders && (options.folders[1] || !*options.folders[0]))
    return server_fail (error, 0, "Name one folder, or none.");
  if (options.port < 0 || options.port > G_MAXUINT16)
    return server_fail (error, 0, "--port must be from 0 to %d.", G_MAXUINT16);
  if (options.jobs < 0 || options.jobs > MAX_JOBS)
    return server_fail (error, 0, "--jobs must be from 1 to %d.", MAX_JOBS);
  if (!(options.upload_gb > 0 && options.upload_gb <= MAX_UPLOAD_GB))
    return server_fail (error, 0, "--max-upload must be above 0 and at most %d.", MAX_UPLOAD_GB);
  if (options.devices && options.launchers)
    return server_fail (error, 0, "A launcher's machine chooses the device. Leave out --devices.");
  if (options.address && !g_hostname_is_ip_address (options.address))
    return server_fail (error, 0, "--listen takes an IP address, such as 0.0.0.0 for all.");
  return TRUE;
}

static const char *
get_devices (void)
{
  const char *variable = g_getenv ("GST_CL_DEVICE");

  return options.devices ? options.devices : variable && *variable ? variable : "auto";
}

/* With keep-alive probes, the upload of a machine that vanishes ends too. */
static gboolean
on_incoming (
    GSocketService *service, GSocketConnection *connection, GObject *source, gpointer server)
{
  g_autoptr (GSocketAddress) local = g_socket_connection_get_local_address (connection, NULL);
  g_autoptr (GSocketAddress) remote = g_socket_connection_get_remote_address (connection, NULL);
  GSocket *socket = g_socket_connection_get_socket (connection);

  g_socket_set_keepalive (socket, TRUE);
  g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
  if (local && remote)
    soup_server_accept_iostream (server, G_IO_STREAM (connection), local, remote, NULL);
  return TRUE;
}

/* GIO listens, since libsoup 3.2's own listener leaks an object for each connection. */
static gboolean
listen_and_announce (GSocketService *service, SoupServer *server, const char *token, GError **error)
{
  const char *ip = options.address ? options.address : "127.0.0.1";
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string (ip, options.port);
  g_autoptr (GSocketAddress) bound = NULL;

  g_signal_connect (service, "incoming", G_CALLBACK (on_incoming), server);
  g_socket_listener_set_backlog (G_SOCKET_LISTENER (service), SOMAXCONN);
  if (!g_socket_listener_add_address (G_SOCKET_LISTENER (service), address, G_SOCKET_TYPE_STREAM,
          G_SOCKET_PROTOCOL_TCP, NULL, &bound, error)) {
    g_prefix_error (error, "Choose another --port or --listen. ");
    return FALSE;
  }

  GInetSocketAddress *inet = G_INET_SOCKET_ADDRESS (bound);
  gboolean is_any = g_inet_address_get_is_any (g_inet_socket_address_get_address (inet));
  const char *host = options.hosts ? options.hosts[0] : is_any ? "localhost" : ip;
  g_autofree char *path = g_strdup_printf ("/%s/", token);
  g_autofree char *uri =
      g_uri_join (0, "http", NULL, host, g_inet_socket_address_get_port (inet), path, NULL, NULL);

  puts (uri);
  fflush (stdout);
  return TRUE;
}

static gboolean
on_signal (gpointer is_stopping)
{
  *(gboolean *) is_stopping = TRUE;
  return G_SOURCE_CONTINUE;
}

/* At a shutdown the jobs get the signal too. Its priority makes the server see it first, so that
 * they stay queued. */
static void
catch_signals (gboolean *is_stopping)
{
  struct sigaction hangup;

  g_unix_signal_add_full (G_PRIORITY_HIGH, SIGINT, on_signal, is_stopping, NULL);
  g_unix_signal_add_full (G_PRIORITY_HIGH, SIGTERM, on_signal, is_stopping, NULL);
  if (sigaction (SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
    g_unix_signal_add_full (G_PRIORITY_HIGH, SIGHUP, on_signal, is_stopping, NULL);
}

static gboolean
serve (GError **error)
{
  g_autofree char *usual = g_build_filename (g_get_user_data_dir (), "gst-cl-server", NULL);
  g_autoptr (Store) store = store_open (options.folders ? options.folders[0] : usual, error);
  g_autoptr (JsonArray) presets = store ? catalog_list_presets (error) : NULL;
  g_autoptr (GPtrArray) workers =
      presets ? workers_new (get_devices (), options.launchers, error) : NULL;
  g_autoptr (Queue) queue = workers
      ? queue_new (store, workers, options.jobs ? (guint) options.jobs : workers->len, error)
      : NULL;

  if (!queue)
    return FALSE;

  g_autoptr (Stills) stills = stills_new (store, ((Worker *) workers->pdata[0])->device);
  g_autoptr (JsonArray) elements = catalog_list_elements ();
  const Api api = { store, queue, stills, elements, presets, options.hosts,
    (gint64) (options.upload_gb * 1e9) };
  g_autoptr (SoupServer) server = soup_server_new ("raw-paths", TRUE, NULL);
  g_autoptr (GSocketService) service = g_socket_service_new ();
  static gboolean is_stopping;

  api_attach (&api, server);
  catch_signals (&is_stopping);
  if (!listen_and_announce (service, server, store->token, error))
    return FALSE;
  queue_open (queue);
  while (!is_stopping)
    g_main_context_iteration (NULL, TRUE);
  queue_close (queue);
  g_socket_service_stop (service);
  soup_server_disconnect (server);
  transcoder_stop_all ();
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  setlocale (LC_NUMERIC, "C");
  /* The videos are private, whoever may read the folder that they are put in. */
  umask (0077);
  /* Past a limit on file size, a write then fails as it does on a full disk. */
  signal (SIGXFSZ, SIG_IGN);
  if (!parse_options (argc, argv, &error)) {
    g_printerr ("gst-cl-server: %s\nSee gst-cl-server --help.\n", error->message);
    return EXIT_USAGE;
  }
  if (options.version)
    puts ("gst-cl-server " VERSION);
  else if (options.prints_devices ? !workers_print_devices (get_devices (), &error)
                                  : !serve (&error))
    g_printerr ("gst-cl-server: %s\n", error->message);
  return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
