// SPDX-License-Identifier: MIT
/* riovcd: a node's control agent and, on the plan's host, the controller too. */
#include <fcntl.h>
#include <getopt.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <riovc/riovc.h>

#include "tools/common/globals.h"
#include "tools/common/target.h"
#include "tools/common/value.h"
#include "tools/riovcd/applications.h"
#include "tools/riovcd/host.h"
#include "tools/riovcd/index.h"
#include "tools/riovcd/links.h"
#include "tools/riovcd/request.h"

#define DEFAULT_GROUP "riovc"
#define STATE_ROOT "/var/lib/riovc"
#define LOCK_FILE "%s/riovcd-%u.lock"
#define RETRY_MS 50
/* For a predecessor that was killed a moment ago to be gone. */
#define LOCK_PATIENCE_MS 1000

static const char usage[] =
	"usage: riovcd [-n NODE] [--plan PLAN] [--state DIR] [--group GROUP]\n"
	"\n"
	"Run a node's control agent, in the foreground. On the plan's host it is also the HOST,\n"
	"which decides the ends of channels: see 'rioctl vc --help'.\n"
	"\n"
	"  -n, --node NODE    the mport, by number or name (default: the only one, or the host)\n"
	"      --plan PLAN    the fabric's plan (default: $RIOVC_PLAN); only the HOST needs it\n"
	"      --state DIR    where the HOST keeps changes (default: " STATE_ROOT
	"/NODE)\n"
	"      --group GROUP  whose members may open the HOST's channels (default: " DEFAULT_GROUP
	")\n"
	"  -h, --help\n"
	"  -V, --version\n";

static const char *state_directory, *group_name;
static bool stopping;

static int parse(int argc, char **argv)
{
	static const struct option options[] = {
		{ "node", required_argument, NULL, 'n' },
		{ "plan", required_argument, NULL, 'p' },
		{ "state", required_argument, NULL, 's' },
		{ "group", required_argument, NULL, 'g' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{}
	};

	while (optind < argc) {
		const char *word = argv[optind];

		switch (getopt_long(argc, argv, "+:n:hV", options, NULL)) {
		case 'n':
			globals.node = optarg;
			break;
		case 'p':
			globals.plan = optarg;
			break;
		case 's':
			state_directory = optarg;
			break;
		case 'g':
			group_name = optarg;
			break;
		case 'h':
			globals.help = true;
			break;
		case 'V':
			globals.version = true;
			break;
		case ':':
			return complain(STATUS_USAGE, "%s needs a value", word);
		default:
			return complain(STATUS_USAGE,
					"unexpected '%s'; try 'riovcd --help'",
					word);
		}
	}
	if (state_directory && !*state_directory)
		return complain(STATUS_USAGE, "--state needs a value");
	return STATUS_DONE;
}

static int find_group(gid_t *gid)
{
	const struct group *group = getgrnam(group_name ?: DEFAULT_GROUP);
	u64 number;

	*gid = group ? group->gr_gid : NO_GROUP;
	if (group || !group_name)
		return STATUS_DONE;
	if (!value_is_number(group_name, &number) || number >= NO_GROUP)
		return complain(STATUS_USAGE, "there is no group '%s'",
				group_name);
	*gid = number;
	return STATUS_DONE;
}

static void stop(struct source *source)
{
	stopping = true;
}

/* Before any thread is made, so that none of them takes a signal. */
static int catch_signals(void)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGTERM };
	static struct source source = { .ready = stop };
	struct sigaction before;
	sigset_t set;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (!sigaction(endings[i], NULL, &before) &&
		    before.sa_handler != SIG_IGN)
			sigaddset(&set, endings[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	source.fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (source.fd < 0 || loop_add(&source, EPOLLIN))
		return complain(STATUS_FAILED, "cannot catch signals: %m");
	return STATUS_DONE;
}

/* Were a standard one left closed, the log could end up in the state file. */
static void prepare_descriptors(void)
{
	struct rlimit limit;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
			_exit(STATUS_FAILED);
	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static int note_id(const struct riovc_mport_info *info, void *id)
{
	*(s32 *)id = info->id;
	return 0;
}

/* A mailbox keeps the id with which it is first opened. */
static int await_id(s32 *id)
{
	int status = STATUS_DONE;

	if (*id < 0)
		message_print("waiting for %s to be given an id",
			      target.local->name);
	while (!status && *id < 0 && !stopping) {
		loop_wait(clock_ms() + RETRY_MS);
		status = library_status(riovc_list_mports(
			(int)target.local->index, note_id, id));
	}
	return status;
}

/* It is held until the exit, and makes the node's sockets ours to replace. */
static int lock_node(u32 id)
{
	const u64 deadline = clock_ms() + LOCK_PATIENCE_MS;
	char *path = format_text(LOCK_FILE, run_directory(), id);
	int fd, status = STATUS_DONE;

	mkdir(run_directory(), 0755);
	fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (fd < 0)
		status = complain(STATUS_FAILED, "cannot open %s: %m", path);
	while (!status && flock(fd, LOCK_EX | LOCK_NB)) {
		if (clock_ms() >= deadline)
			status = complain(STATUS_FAILED,
					  "another riovcd is running for %s",
					  target.local->name);
		else
			usleep(RETRY_MS * 1000);
	}
	free(path);
	return status;
}

static int serve(struct host *host, u32 id, gid_t group)
{
	struct applications applications;
	struct links links = {};
	int status = applications_open(&applications, target.local->index, id,
				       group);

	status = status ?:
			  links_open(&links, target.local->number,
				     &applications.agent,
				     host ? &host->controller : NULL);
	if (!status)
		message_print("ready, as %s %s",
			      host ? "the HOST on" : "the agent of",
			      target.local->name);
	while (!status && !stopping && !links.error) {
		const u64 now = clock_ms();
		u64 deadline = host ? host_serve(host, now) : NEVER;

		deadline = min_t(u64, deadline,
				 applications_serve(&applications, now));
		deadline = min_t(u64, deadline, links_serve(&links, now));
		if (!links.error)
			loop_wait(deadline);
	}
	links_close(&links);
	applications_close(&applications);
	return links.error ? STATUS_FAILED : status;
}

static char *default_state_directory(const struct plan_node *node)
{
	if (strcmp(run_directory(), STEER_RUNDIR) != 0)
		return format_text("%s/state/%s", run_directory(), node->name);
	return format_text(STATE_ROOT "/%s", node->name);
}

static int run_host(const struct plan_node *node, gid_t group)
{
	const s32 id = target.local->id;
	struct host host;
	char *directory;
	int status;

	if (id >= 0 && (u32)id != node->id)
		return complain(
			STATUS_FAILED,
			"%s has the id %#x, and the plan says %#x; run 'rioctl fabric apply'",
			node->name, id, node->id);
	directory = default_state_directory(node);
	status = lock_node(node->id);
	status = status ?:
			  host_open(&host, target.plan, target.local->number,
				    id < 0, state_directory ?: directory);
	free(directory);
	if (status)
		return status;
	status = serve(&host, node->id, group);
	host_close(&host);
	return status;
}

static int run(void)
{
	gid_t group;
	s32 id;
	int status = find_group(&group);

	status = status ?: target_choose_mport();
	status = status ?: loop_init();
	status = status ?: catch_signals();
	if (status)
		return status;
	id = target.local->id;
	if (!target_local_node() || target_local_node() != target.plan->host)
		status = await_id(&id);
	if (status || stopping)
		return status;

	/* A board's mport is known to the plan only by its id. */
	target.mports[target.local - target.mports].id = id;
	if (target_local_node() && target_local_node() == target.plan->host)
		return run_host(target.plan->host, group);
	return lock_node(id) ?: serve(NULL, id, group);
}

int main(int argc, char **argv)
{
	int status;

	prepare_descriptors();
	status = parse(argc, argv);
	if (status)
		return status;
	if (globals.help)
		fputs(usage, stdout);
	else if (globals.version)
		printf("riovcd %s (libriovc %s)\n", RIOVC_VERSION,
		       riovc_version());
	else
		status = run();
	return status;
}
