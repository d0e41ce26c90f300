// SPDX-License-Identifier: MIT
#include <libgen.h>
#include <paths.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/server/command.h"
#include "sim/server/failure.h"

/* As a shell has them. */
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

int command_prepare(struct command *command, struct plan_error *error)
{
	static const int caught[] = { SIGCHLD, SIGHUP,	SIGINT,	 SIGQUIT,
				      SIGTERM, SIGUSR1, SIGUSR2, SIGALRM,
				      SIGPIPE, SIGXFSZ };
	sigset_t mask;
	size_t i;

	sigemptyset(&mask);
	for (i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&mask, caught[i]);
	/* If it was left ignored, the command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &mask, &command->old_mask);

	command->pid = 0;
	command->signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	return command->signals < 0 ?
		       server_failure(error, "catch", "signals") :
		       0;
}

static bool export_all(const struct rundir *rundir)
{
	char *program = realpath("/proc/self/exe", NULL), *path = NULL;
	const char *old_path = getenv("PATH");
	bool done;

	if (!program ||
	    asprintf(&path, "%s:%s", dirname(program),
		     old_path && *old_path ? old_path : _PATH_DEFPATH) < 0)
		path = NULL;
	done = path && !setenv("PATH", path, 1) &&
	       !setenv("RIOVC_PLAN", rundir->plan_path, 1) &&
	       !setenv("RIOVC_RUNDIR", rundir->path, 1) &&
	       !setenv("RIOVC_FABRIC", rundir->socket_path, 1);
	free(path);
	free(program);
	return done;
}

static _Noreturn void become(const struct command *command, char *const *words,
			     const struct rundir *rundir)
{
	int cause;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigprocmask(SIG_SETMASK, &command->old_mask, NULL);
	if (export_all(rundir))
		execvp(words[0], words);
	cause = errno;
	fprintf(stderr, "%s: cannot run %s: %s\n",
		program_invocation_short_name, words[0], strerror(cause));
	_exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

int command_start(struct command *command, char *const *words,
		  const struct rundir *rundir, struct plan_error *error)
{
	const pid_t pid = fork();

	if (pid < 0)
		return server_failure(error, "start", words[0]);
	if (!pid)
		become(command, words, rundir);
	command->pid = pid;
	return 0;
}

static bool is_for_command(const struct signalfd_siginfo *signal)
{
	switch (signal->ssi_signo) {
	case SIGCHLD:
	case SIGPIPE:
	case SIGXFSZ:
		return false;
	case SIGINT:
	case SIGQUIT:
		/* The terminal sends its own to the command too. */
		return signal->ssi_code != SI_KERNEL;
	default:
		return true;
	}
}

/* The fabric outlasts the signal, so that the command can close its channels. */
void command_attend(struct command *command)
{
	struct signalfd_siginfo signal;
	int status;
	pid_t pid;

	while (read(command->signals, &signal, sizeof(signal)) > 0)
		if (command->pid && is_for_command(&signal))
			kill(command->pid, (int)signal.ssi_signo);

	/* The others are its orphans. */
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid != command->pid)
			continue;
		command->pid = 0;
		command->status = WIFSIGNALED(status) ?
					  STATUS_SIGNALLED + WTERMSIG(status) :
					  WEXITSTATUS(status);
	}
}

void command_release(struct command *command)
{
	if (command->pid) {
		kill(command->pid, SIGKILL);
		waitpid(command->pid, NULL, 0);
		command->pid = 0;
	}
	if (command->signals >= 0) {
		command_attend(command);
		close(command->signals);
	}
	sigprocmask(SIG_SETMASK, &command->old_mask, NULL);
}
