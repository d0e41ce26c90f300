// SPDX-License-Identifier: MIT
/* rioctl sim: starting a simulated fabric, and mistreating it. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "sim/server/server.h"
#include "tools/common/message.h"
#include "tools/common/target.h"
#include "tools/rioctl/sim.h"

#define SIM_DEVICE "/dev/riovc_sim"

static struct server_options server;
static u64 seed = UNSET;
static u64 strap_id = UNSET;

/* Returns 0, or a negative errno with request->why set. */
static int kernel_control(struct model_request *request)
{
	const int fd = open(SIM_DEVICE, O_RDONLY | O_CLOEXEC);
	int error = 0;

	if (fd < 0 && errno == ENOENT) {
		snprintf(
			request->why, sizeof(request->why),
			"no simulated fabric is running; start one with 'rioctl sim run PLAN -- COMMAND'");
		return -ENODEV;
	}
	if (fd < 0 || ioctl(fd, MODEL_IOC_CONTROL, request))
		error = -errno;
	if (error && !request->why[0])
		snprintf(request->why, sizeof(request->why), SIM_DEVICE ": %m");
	if (fd >= 0)
		close(fd);
	return error;
}

static int control_as(const char *subject, struct model_request *request)
{
	const int error = server_present() ? server_control(request) :
					     kernel_control(request);

	if (!error)
		return STATUS_DONE;
	if (!subject ||
	    (error != -ENOENT && error != -EINVAL && error != -ENOTCONN))
		return complain(STATUS_FAILED, "%s", request->why);
	if (!strncasecmp(request->why, subject, strlen(subject)))
		return complain(STATUS_USAGE, "%s", request->why);
	return complain(STATUS_USAGE, "%s: %s", subject, request->why);
}

int sim_control(struct model_request *request)
{
	return control_as(NULL, request);
}

static int find_node_by_id(u64 id, u32 *index)
{
	struct model_request fabric = { .command = MODEL_SHOW_FABRIC };
	int status = sim_control(&fabric);

	for (*index = 0; !status && *index < fabric.fabric.nodes; ++*index) {
		struct model_request node = { .command = MODEL_SHOW_NODE,
					      .index = *index };

		status = sim_control(&node);
		if (!status && node.node.id != MODEL_NONE && node.node.id == id)
			return STATUS_DONE;
	}
	return status ?:
			complain(STATUS_USAGE, "no node has the id %llu",
				 (unsigned long long)id);
}

/* The node is the first @length bytes of @subject. */
static int control_node(const char *subject, size_t length,
			struct model_request *request)
{
	u64 id;

	if (!length || length >= sizeof(request->name))
		return complain(STATUS_USAGE,
				"'%s': a node's name has 1 to %zu bytes",
				subject, sizeof(request->name) - 1);
	memcpy(request->name, subject, length);
	if (value_is_number(request->name, &id)) {
		const int status = find_node_by_id(id, &request->index);

		if (status)
			return status;
		memset(request->name, 0, sizeof(request->name));
	}
	return control_as(subject, request);
}

int sim_control_port(const char *subject, struct model_request *request)
{
	const char *slash = strrchr(subject, '/');
	u64 port;

	if (!slash || !value_is_number(slash + 1, &port) || port > U32_MAX)
		return complain(STATUS_USAGE,
				"a port is NODE/PORT, such as sw0/2, not '%s'",
				subject);
	request->port_number = port;
	return control_node(subject, slash - subject, request);
}

static int set_link(char **operands)
{
	struct model_request request = {};
	u64 down;
	const struct setting state = { .placeholder = "up|down",
				       .kind = VALUE_CHOICE,
				       .value = &down };
	const int status = value_parse(&state, "a link's state", operands[1]);

	if (status)
		return status;
	request.command = down ? MODEL_LINK_DOWN : MODEL_LINK_UP;
	return sim_control_port(operands[0], &request);
}

static int reset(char **operands)
{
	struct model_request request = { .command = MODEL_RESET };

	return control_node(operands[0], strlen(operands[0]), &request);
}

static int pull(char **operands)
{
	struct model_request request = { .command = MODEL_PULL };

	return control_node(operands[0], strlen(operands[0]), &request);
}

static int insert(char **operands)
{
	struct model_request request = {
		.command = MODEL_INSERT,
		.straps = { strap_id != UNSET, strap_id },
	};

	return control_node(operands[0], strlen(operands[0]), &request);
}

static int remove_mport(char **operands)
{
	struct model_request request = { .command = MODEL_REMOVE };

	return control_node(operands[0], strlen(operands[0]), &request);
}

static int read_ram(char **operands)
{
	u64 address, length;
	const struct setting size = { .kind = VALUE_BYTES,
				      .value = &length,
				      .max = U32_MAX };

	if (!value_is_number(operands[1], &address))
		return complain(STATUS_USAGE,
				"an address is a number, not '%s'",
				operands[1]);
	if (value_parse(&size, "LENGTH", operands[2]))
		return STATUS_USAGE;
	if (isatty(STDOUT_FILENO))
		return complain(
			STATUS_USAGE,
			"RAM is binary; redirect it to a file or a pipe");

	do {
		struct model_request request = {
			.command = MODEL_READ_MEMORY,
			.memory = { address,
				    min_t(u64, length, MODEL_READ_MAX) },
		};
		const int status = control_node(operands[0],
						strlen(operands[0]), &request);

		if (status)
			return status;
		fwrite(request.memory.data, 1, request.memory.length, stdout);
		address += request.memory.length;
		length -= request.memory.length;
	} while (length);
	return STATUS_DONE;
}

static int load_plan(const char *path)
{
	if (!*path)
		return complain(STATUS_USAGE, "the plan's path is empty");
	return target_load_plan(path);
}

static int plan_failed(int code, const struct plan_error *error)
{
	return complain(code == -EINVAL ? STATUS_USAGE : STATUS_FAILED, "%s",
			error->text);
}

/* Its result is the command's exit status. */
static int run(char **operands)
{
	struct plan_error error;
	int result = load_plan(operands[0]);

	if (result)
		return result;
	server.plan = target.plan;
	server.command = operands + 1;
	if (seed != UNSET)
		server.model.seed = seed;
	result = server_run(&server, &error);
	return result < 0 ? plan_failed(result, &error) : result;
}

static int write_image(char **operands)
{
	struct plan_error error;
	size_t size;
	void *image;
	int result = load_plan(operands[0]);

	if (result)
		return result;
	if (isatty(STDOUT_FILENO))
		return complain(
			STATUS_USAGE,
			"the image is binary; redirect it to a file or to " SIM_DEVICE);
	result = plan_compile(target.plan, server.cold, &image, &size, &error);
	if (result)
		return plan_failed(result, &error);
	fwrite(image, 1, size, stdout);
	free(image);
	return STATUS_DONE;
}

static const struct setting cold_settings[] = {
	{ "cold", NULL, "start as at power-on, with no ids or routes",
	  VALUE_FLAG, .value = &server.cold },
	{}
};

static const struct setting model_settings[] = {
	{ "timed", NULL, "make links as slow as their lanes and rate",
	  VALUE_FLAG, .value = &server.model.timed },
	{ "harsh", NULL, "mports lose interrupts and replay messages",
	  VALUE_FLAG, .value = &server.model.harsh },
	{}
};

static const struct setting seed_settings[] = {
	{ "seed", "N", "start the random choices from this", VALUE_NUMBER,
	  .value = &seed, .max = U32_MAX },
	{}
};

static const struct setting strap_settings[] = {
	{ "id", "ID", "the id that its strap pins give it", VALUE_NUMBER,
	  .value = &strap_id, .max = U16_MAX },
	{}
};

static const struct verb run_verb = {
	.name = "run",
	.operands = "PLAN -- COMMAND...",
	.summary = "Run a command on a fabric in memory",
	.details =
		"It needs no root, module or board. The command gets RIOVC_PLAN, RIOVC_RUNDIR\n"
		"and rioctl on its PATH, and its exit status is passed on. Whatever it leaves\n"
		"running is ended.",
	.settings = { cold_settings, model_settings, seed_settings },
	.min_operands = 2,
	.takes_command = true,
	.run = run,
};

static const struct verb image_verb = {
	.name = "image",
	.operands = "PLAN",
	.summary = "Compile a plan for riovc_sim.ko, to standard output",
	.details = "Writing the image to " SIM_DEVICE " creates the fabric.",
	.settings = { cold_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = write_image,
};

static const struct verb link_verb = {
	.name = "link",
	.operands = "NODE/PORT up|down",
	.summary = "Pull a cable, or put it back",
	.min_operands = 2,
	.max_operands = 2,
	.run = set_link,
};

static const struct verb reset_verb = {
	.name = "reset",
	.operands = "NODE",
	.summary = "Restart a node's ports",
	.details =
		"Their ackIDs return to 0, so its links stop until 'rioctl link recover'. Its id,\n"
		"routes, settings and programs stay.",
	.min_operands = 1,
	.max_operands = 1,
	.run = reset,
};

static const struct verb pull_verb = {
	.name = "pull",
	.operands = "NODE",
	.summary = "Pull a node's board, so that all its links go down",
	.min_operands = 1,
	.max_operands = 1,
	.run = pull,
};

static const struct verb insert_verb = {
	.name = "insert",
	.operands = "NODE",
	.summary = "Put a pulled board back, as at power-on",
	.details =
		"It has no id, routes, lock or tag, and its ackIDs are 0. Its link partners keep\n"
		"theirs, so the first packet may stop the link.",
	.settings = { strap_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = insert,
};

static const struct verb remove_verb = {
	.name = "remove",
	.operands = "NODE",
	.summary = "Take an mport away for good, as if unplugged",
	.min_operands = 1,
	.max_operands = 1,
	.run = remove_mport,
};

static const struct verb read_verb = {
	.name = "read",
	.operands = "NODE ADDRESS LENGTH",
	.summary = "Copy a DSP's or an fpga's RAM to standard output",
	.details =
		"It looks into the simulator, and sends nothing on the fabric.",
	.min_operands = 3,
	.max_operands = 3,
	.run = read_ram,
};

const struct object sim_object = {
	.name = "sim",
	.summary = "Simulated fabrics",
	.verbs = (const struct verb *const[]){ &sim_show_verb, &run_verb,
					       &image_verb, &sim_fault_verb,
					       &link_verb, &reset_verb,
					       &pull_verb, &insert_verb,
					       &remove_verb, &read_verb, NULL },
};
