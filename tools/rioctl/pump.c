// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/pump.h"

u64 pump_exact_size = UNSET;

int pump_check_input(void)
{
	struct stat input;

	if ((fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY)
		return complain(STATUS_USAGE,
				"standard input is not open for reading");
	if (!fstat(STDIN_FILENO, &input) && S_ISDIR(input.st_mode))
		return complain(STATUS_USAGE, "standard input is a directory");
	return STATUS_DONE;
}

int pump_check_output(void)
{
	if ((fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY)
		return complain(STATUS_FAILED,
				"standard output is not open for writing");
	return STATUS_DONE;
}

size_t pump_message_size(void)
{
	return pump_exact_size == UNSET ? RIOVC_SEGMENT_MIN : pump_exact_size;
}

static int allocate(struct transfer *transfer, const struct outlet *outlet)
{
	struct segments *input = &transfer->segments;
	const size_t size = pump_message_size();
	int status = STATUS_DONE;

	while (!status && !input->count) {
		const int count = outlet->allocate(transfer, size, input->bufs,
						   channel_batch(size));

		input->count = max_t(int, count, 0);
		status = outlet->after_wait(transfer, count);
	}
	return status;
}

static int read_input(struct transfer *transfer, const struct outlet *outlet,
		      bool *ended)
{
	const ssize_t bytes = segments_read(&transfer->segments, STDIN_FILENO);

	if (bytes < 0 && transfer_may_retry(STDIN_FILENO, POLLIN))
		return outlet->check_idle(transfer);
	if (bytes < 0)
		return transfer_fail(transfer, STATUS_USAGE,
				     "cannot read standard input: %m");
	*ended = !bytes;
	if (*ended || pump_exact_size == UNSET)
		segments_cut(&transfer->segments);
	return transfer_tick(transfer);
}

static int send_filled(struct transfer *transfer, const struct outlet *outlet)
{
	struct segments *input = &transfer->segments;
	int status = STATUS_DONE;

	while (!status && input->done) {
		const int count = outlet->send(transfer, input->bufs,
					       input->done);

		if (count > 0)
			segments_shift(input, count);
		status = outlet->after_wait(transfer, count);
	}
	return status;
}

int pump_input(struct transfer *transfer, const struct outlet *outlet)
{
	int status = STATUS_DONE;
	bool ended = false;

	while (!status && !ended) {
		status = allocate(transfer, outlet);
		if (!status)
			status = read_input(transfer, outlet, &ended);
		if (!status)
			status = send_filled(transfer, outlet);
	}
	return status;
}

static int output_failed(struct transfer *transfer, int fd)
{
	return transfer_fail(transfer, STATUS_FAILED, "cannot write to %s: %m",
			     fd == STDOUT_FILENO ? "standard output" :
						   "a file");
}

/* Buffers go back as soon as they are written, since that returns credit. */
int pump_output(struct transfer *transfer, int fd)
{
	struct segments *output = &transfer->segments;

	segments_advance(output, 0);
	for (;;) {
		const int status = transfer_tick(transfer);
		ssize_t bytes;

		if (output->done) {
			transfer->messages += output->done;
			riovc_release_batch(output->bufs, output->done);
			segments_shift(output, output->done);
		}
		if (status || !output->count)
			return status;

		bytes = segments_write(output, fd);
		if (bytes >= 0)
			transfer->bytes += bytes;
		else if (!transfer_may_retry(fd, POLLOUT))
			return output_failed(transfer, fd);
	}
}

/* A network file system may report a full disk only at a close. */
int pump_sync_output(struct transfer *transfer, int fd)
{
	if (close(dup(fd)) && errno != EINTR)
		return output_failed(transfer, fd);
	return STATUS_DONE;
}
