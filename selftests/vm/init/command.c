// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "init.h"

/*
 * A port can be open only once, which would break "> /dev/stderr". The command
 * therefore gets pipes, and a thread joins each pipe to its port.
 */
struct relay {
	pthread_t thread;
	int from, to;
	int command_end;
};

static void *relay_run(void *argument)
{
	struct relay *relay = argument;

	copy_stream(relay->from, relay->to);
	close(relay->to);
	return NULL;
}

static void relay_start(struct relay *relay, int port, bool input)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		fail("create", "a pipe");
	relay->from = input ? port : ends[0];
	relay->to = input ? ends[1] : port;
	relay->command_end = input ? ends[0] : ends[1];
	errno = pthread_create(&relay->thread, NULL, relay_run, relay);
	if (errno)
		fail("create", "a thread");
}

static _Noreturn void exec_command(const struct relay *relays)
{
	char **argv = read_list(JOB "argv");
	const char *directory = *read_list(JOB "cwd");
	int error;

	environ = read_list(JOB "environment");
	if (chdir(directory))
		fail("enter", directory);
	setsid();
	for (int fd = 0; fd < 3; fd++)
		dup2(relays[fd].command_end, fd);

	execvp(argv[0], argv);
	error = errno;
	fprintf(stderr, "%s: %s\n", argv[0], strerror(error));
	_exit(error == ENOENT ? 127 : 126);
}

/* Return the status as a shell would, once no process is left. */
int run_command(const struct ports *ports)
{
	static struct relay relays[3];
	int status = 0;
	pid_t command;

	for (int fd = 0; fd < 3; fd++)
		relay_start(&relays[fd], ports->stream[fd], fd == STDIN_FILENO);

	command = fork();
	if (command < 0)
		fail("start", "the command");
	if (!command)
		exec_command(relays);
	for (int fd = 0; fd < 3; fd++)
		close(relays[fd].command_end);

	while (wait(&status) != command)
		continue;

	/* Stragglers would keep the pipes open and the driver in use. */
	kill(-1, SIGKILL);
	while (wait(NULL) > 0)
		continue;
	pthread_join(relays[STDOUT_FILENO].thread, NULL);
	pthread_join(relays[STDERR_FILENO].thread, NULL);

	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) :
				     WEXITSTATUS(status);
}
