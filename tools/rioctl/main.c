// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/complete.h"

static const struct object *const objects[] = {
	&mport_object,	&reg_object,	 &vc_object,	 &group_object,
	&gather_object, &perf_object,	 &link_object,	 &err_object,
	&doctor_object, &monitor_object, &fabric_object, &route_object,
	&mcast_object,	&decode_object,	 &dma_object,	 &window_object,
	&db_object,	&mbox_object,	 &sim_object,	 NULL,
};

/*
 * Were a standard descriptor left closed, the next open would take its number,
 * and a file's bytes would go to a device. Its stand-in fails just as it would.
 */
static void hold_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 &&
		    open("/dev/null", fd ? O_RDONLY : O_WRONLY) != fd)
			_exit(STATUS_FAILED);
}

int main(int argc, char **argv)
{
	int status;

	hold_standard_descriptors();
	setlocale(LC_CTYPE, "");
	if (argc > 1 && !strcmp(argv[1], COMPLETE_OPTION))
		status = complete_print(objects, argv + 2);
	else
		status = command_run(objects, argc, argv);
	if ((fflush(stdout) || ferror(stdout)) && !status)
		return complain(STATUS_FAILED,
				"cannot write to standard output: %m");
	return status;
}
