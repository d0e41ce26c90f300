// SPDX-License-Identifier: MIT
#include <ftw.h>
#include <sys/stat.h>

#include "lib/port/memory_socket.h"
#include "sim/server/failure.h"
#include "sim/server/rundir.h"

#define OPEN_DIRECTORIES_MAX 16

static bool join(char *path, const char *directory, const char *name)
{
	if (snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX)
		return true;
	errno = ENAMETOOLONG;
	return false;
}

static int make_directory(struct rundir *rundir, struct plan_error *error)
{
	const char *parent = secure_getenv("TMPDIR");
	char absolute[PATH_MAX];

	if (!parent || !*parent)
		parent = "/tmp";
	if (realpath(parent, absolute) &&
	    join(rundir->path, absolute, "riovc.XXXXXX") &&
	    mkdtemp(rundir->path))
		return 0;
	rundir->path[0] = '\0';
	return server_failure(error, "make a directory in", parent);
}

static int make_socket(struct rundir *rundir, struct plan_error *error)
{
	const int directory = open(rundir->path, O_PATH | O_CLOEXEC);
	const struct sockaddr_un address =
		memory_address(directory, "/" MEMORY_SOCKET_NAME);
	int status = 0;

	if (directory < 0)
		return server_failure(error, "open", rundir->path);
	rundir->listener = socket(
		AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (rundir->listener < 0 ||
	    !join(rundir->socket_path, rundir->path, MEMORY_SOCKET_NAME) ||
	    bind(rundir->listener, (const struct sockaddr *)&address,
		 sizeof(address)) ||
	    listen(rundir->listener, SOMAXCONN))
		status = server_failure(error, "make a socket in",
					rundir->path);
	close(directory);
	return status;
}

/* A plan that came through a pipe cannot be read again, so leave a copy. */
static int place_plan(struct rundir *rundir, const struct plan *plan,
		      struct plan_error *error)
{
	struct stat about;
	size_t written;
	FILE *copy;

	if (realpath(plan->source, rundir->plan_path) &&
	    !stat(rundir->plan_path, &about) && S_ISREG(about.st_mode))
		return 0;

	copy = join(rundir->plan_path, rundir->path, "plan.yaml") ?
		       fopen(rundir->plan_path, "wbe") :
		       NULL;
	written = copy ? fwrite(plan->text, 1, plan->text_size, copy) : 0;
	if (!copy || fclose(copy) || written != plan->text_size)
		return server_failure(error, "copy the plan to", rundir->path);
	return 0;
}

int rundir_create(struct rundir *rundir, const struct plan *plan,
		  struct plan_error *error)
{
	int status;

	rundir->listener = -1;
	status = make_directory(rundir, error);
	if (!status)
		status = make_socket(rundir, error);
	return status ? status : place_plan(rundir, plan, error);
}

static int remove_entry(const char *path, const struct stat *about, int type,
			struct FTW *walk)
{
	if (remove(path) && errno != ENOENT)
		fprintf(stderr, "%s: cannot remove %s: %s\n",
			program_invocation_short_name, path, strerror(errno));
	return 0;
}

void rundir_remove(struct rundir *rundir)
{
	if (rundir->listener >= 0)
		close(rundir->listener);
	if (rundir->path[0])
		nftw(rundir->path, remove_entry, OPEN_DIRECTORIES_MAX,
		     FTW_DEPTH | FTW_PHYS);
}
