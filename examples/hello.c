// SPDX-License-Identifier: MIT
/* Run on two nodes, as `hello MPORT PEER_ID`: each greets the other. */
#include <stdio.h>
#include <stdlib.h>

#include <riovc/riovc.h>

static ssize_t check(ssize_t result)
{
	if (result >= 0)
		return result;
	fprintf(stderr, "hello: %s\n", riovc_last_error());
	exit(1);
}

int main(int argc, char **argv)
{
	struct riovc_context *context;
	struct riovc_channel *channel;
	char text[128];
	int length;

	if (argc != 3)
		return fputs("usage: hello MPORT PEER_ID\n", stderr), 1;
	check(riovc_context_new(&context, argv[1], NULL));
	check(riovc_open(context, "hello", strtol(argv[2], NULL, 0), NULL,
			 &channel));

	length = snprintf(text, sizeof(text), "hello from %.64s", argv[1]);
	check(riovc_send(channel, text, length, RIOVC_FOREVER));
	length = check(riovc_recv(channel, text, sizeof(text), RIOVC_FOREVER));
	printf("%s got: %.*s\n", argv[1], length, text);

	check(riovc_close(channel, RIOVC_FOREVER));
	riovc_context_free(context);
	return 0;
}
