// SPDX-License-Identifier: MIT
/*
 * /dev/riovc_sim, and what its mports do to a client in the kernel. The tests
 * run in order and use up the kernel's mport ids.
 *
 * riovc-test: stock,debug,ppc selftests/plans/cable.yaml --no-driver
 */
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <common/parts.h>

#include "selftests/guest/intree_modules.h"
#include "selftests/support/harness.h"
#include "sim/model/control.h"

#define DEVICE "/dev/riovc_sim"
#define NOBODY_UID 65534
#define NODES_MAX 9
#define TSI721 0
#define TAINT_WARNING 512
#define DEAF_MPORTS "/sys/module/riovc_sim_test/parameters/deaf"

/* Unconnected Tsi721 boards, and a spare byte. */
struct image {
	struct image_header header;
	struct image_node nodes[NODES_MAX];
	char spare;
};

static size_t make_image(struct image *image, unsigned int nodes)
{
	*image = (struct image){
		.header = { .magic = cpu_to_be32(IMAGE_MAGIC),
			    .version = cpu_to_be16(IMAGE_VERSION),
			    .id_bits = cpu_to_be16(8),
			    .nodes = cpu_to_be16(nodes) },
	};
	for (unsigned int i = 0; i < nodes; i++) {
		snprintf(image->nodes[i].name, IMAGE_NAME_SIZE, "n%u", i);
		image->nodes[i].part = cpu_to_be16(TSI721);
		image->nodes[i].id = cpu_to_be16(i);
	}
	return IMAGE_SIZE(nodes, 0);
}

/* Write in pieces of @step bytes and close. Returns the first error. */
static int upload(const void *image, size_t size, size_t step)
{
	const int fd = open(DEVICE, O_WRONLY);
	int error = 0;

	if (fd < 0)
		return -errno;
	for (size_t done = 0; done < size && !error; done += step)
		if (write(fd, (const char *)image + done,
			  min_t(size_t, step, size - done)) < 0)
			error = -errno;
	if (close(fd) && !error)
		error = -errno;
	return error;
}

static int upload_nodes(unsigned int nodes, size_t step)
{
	struct image image;
	const size_t size = make_image(&image, nodes);

	return upload(&image, size, step);
}

static int control(struct model_request *request)
{
	const int fd = open(DEVICE, O_RDWR);
	int error;

	if (fd < 0)
		return -errno;
	error = ioctl(fd, MODEL_IOC_CONTROL, request) ? -errno : 0;
	close(fd);
	return error;
}

static int command(enum model_command what, const char *node,
		   struct model_request *request)
{
	*request = (struct model_request){ .command = what };
	snprintf(request->name, sizeof(request->name), "%s", node);
	return control(request);
}

static bool has_mport(unsigned int number)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/class/rapidio_port/rapidio%u",
		 number);
	return !access(path, F_OK);
}

static long read_number(const char *path)
{
	FILE *file = fopen(path, "r");
	char text[32] = "-1";

	if (file) {
		if (!fgets(text, sizeof(text), file))
			perror(path);
		fclose(file);
	}
	return strtol(text, NULL, 10);
}

TEST(callbacks_come_as_on_hardware)
{
	/* The client counts on every interrupt, so there are no quirks. */
	for (unsigned int node = 0; node < 2; node++) {
		struct model_request request = { .command = MODEL_QUIRKS,
						 .index = node };

		ASSERT_EQ(0, control(&request));
	}
	ASSERT_EQ(0, module_load("riovc_sim_test", "scenario=callbacks"));
	ASSERT_EQ(0, module_unload("riovc_sim_test"));
	EXPECT_FALSE(read_number("/proc/sys/kernel/tainted") & TAINT_WARNING);
}

TEST(dma_has_the_habits_of_its_driver)
{
	ASSERT_EQ(0, module_load("riovc_sim_test", "scenario=dma"));
	ASSERT_EQ(0, module_unload("riovc_sim_test"));
	EXPECT_FALSE(read_number("/proc/sys/kernel/tainted") & TAINT_WARNING);
}

TEST(only_root_may_open_it)
{
	struct model_request request;

	ASSERT_EQ(0, seteuid(NOBODY_UID));
	EXPECT_EQ(-EACCES, command(MODEL_SHOW_FABRIC, "", &request));
	ASSERT_EQ(0, seteuid(0));

	ASSERT_EQ(0, chmod(DEVICE, 0666));
	ASSERT_EQ(0, seteuid(NOBODY_UID));
	EXPECT_EQ(-EPERM, command(MODEL_SHOW_FABRIC, "", &request));
}

TEST(requests_reach_the_model)
{
	struct model_request request = {
		.command = MODEL_FAULT,
		.name = "a",
		.fault = { .mask = MODEL_FAULT_DROP, .drop = MODEL_PERCENT },
	};

	ASSERT_EQ(0, control(&request));
	ASSERT_EQ(0, command(MODEL_LINK_DOWN, "a", &request));
	ASSERT_EQ(0, command(MODEL_SHOW_PORT, "b", &request));
	EXPECT_EQ(MODEL_PERCENT, request.port.drop);
	EXPECT_FALSE(request.port.up);

	ASSERT_EQ(0, command(MODEL_LINK_UP, "a", &request));
	ASSERT_EQ(0, command(MODEL_RESET, "b", &request));
	ASSERT_EQ(0, command(MODEL_SHOW_PORT, "b", &request));
	EXPECT_TRUE(request.port.up);
}

TEST(a_refusal_says_why)
{
	struct model_request request;

	EXPECT_EQ(-ENOENT, command(MODEL_RESET, "nobody", &request));
	EXPECT_NE(0, request.why[0]);
	EXPECT_EQ(-EFAULT, control(NULL));
}

TEST(there_is_one_fabric_at_a_time)
{
	EXPECT_EQ(-EBUSY, upload_nodes(1, SIZE_MAX / 2));
}

TEST(an_mport_goes_with_its_interrupts_stopped_first)
{
	struct model_request request;

	ASSERT_EQ(0, module_load("riovc_sim_test", "scenario=lifetime"));
	EXPECT_EQ(0, read_number(DEAF_MPORTS));
	ASSERT_EQ(0, command(MODEL_REMOVE, "b", &request));
	EXPECT_EQ(1, read_number(DEAF_MPORTS));
	EXPECT_TRUE(has_mport(0));
	EXPECT_FALSE(has_mport(1));

	ASSERT_EQ(0, module_unload("riovc_sim"));
	EXPECT_FALSE(has_mport(0));
	ASSERT_EQ(0, module_load("riovc_sim", "harsh=1"));
	EXPECT_EQ(-ENODEV, command(MODEL_SHOW_FABRIC, "", &request));
}

TEST(a_bad_image_fails_the_write_or_the_close)
{
	static const char text[] =
		"version: 1\nnodes: [a plan, not an image]\n";
	struct image image;
	const size_t size = make_image(&image, 2);

	EXPECT_EQ(-EINVAL, upload(text, sizeof(text), sizeof(text)));
	EXPECT_EQ(-EINVAL, upload(&image, 3, size));
	EXPECT_EQ(-EINVAL, upload(&image, size - 1, size));
	EXPECT_EQ(-EINVAL, upload(&image, size + 1, size + 1));
	image.nodes[1].id = image.nodes[0].id;
	EXPECT_EQ(-EINVAL, upload(&image, size, size));
	image.header.nodes = cpu_to_be16(U16_MAX);
	EXPECT_EQ(-EINVAL, upload(&image, size, size));
	EXPECT_EQ(-ENOSPC, upload_nodes(NODES_MAX, sizeof(image)));
	EXPECT_FALSE(has_mport(2));
}

/* Only an image that has loaded whole can have too many mports. */
TEST(tables_of_many_pages_come_in_pieces)
{
	static struct {
		struct image_header header;
		struct image_node nodes[NODES_MAX + 1];
		struct image_tables tables;
		struct image_row rows[1000];
	} large = { .nodes[NODES_MAX].name = "sw" };
	struct image image;

	memcpy(&large, &image, make_image(&image, NODES_MAX));
	large.header.flags = cpu_to_be16(IMAGE_TABLES);
	large.header.nodes = cpu_to_be16(NODES_MAX + 1);
	large.nodes[NODES_MAX].part = cpu_to_be16(part_find("cps1848"));
	large.nodes[NODES_MAX].id = cpu_to_be16(IMAGE_NO_ID);
	large.tables.rows = cpu_to_be32(ARRAY_SIZE(large.rows));
	for (size_t i = 0; i < ARRAY_SIZE(large.rows); i++)
		large.rows[i].node = cpu_to_be16(NODES_MAX);
	EXPECT_EQ(-ENOSPC, upload(&large, sizeof(large), 105));
	EXPECT_EQ(-EINVAL, upload(&large, sizeof(large) - 1, 105));
}

/* The client is still loaded. The image comes in pieces. */
TEST(an_mport_is_announced_before_its_interrupts_work)
{
	const long deaf = read_number(DEAF_MPORTS);
	struct model_request request;

	ASSERT_EQ(0, upload_nodes(3, 5));
	ASSERT_EQ(0, command(MODEL_SHOW_FABRIC, "", &request));
	EXPECT_EQ(3, request.fabric.mports);
	EXPECT_TRUE(has_mport(2) && has_mport(4));
	EXPECT_EQ(deaf + 3, read_number(DEAF_MPORTS));
	ASSERT_EQ(0, module_unload("riovc_sim_test"));
}

TEST(running_out_of_ids_leaves_no_mport)
{
	ASSERT_EQ(0, module_unload("riovc_sim"));
	ASSERT_EQ(0, module_load("riovc_sim", ""));
	EXPECT_EQ(-ENOSPC, upload_nodes(4, sizeof(struct image)));
	EXPECT_FALSE(has_mport(5));
}

TEST_HARNESS_MAIN
