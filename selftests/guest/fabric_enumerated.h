/* SPDX-License-Identifier: MIT */
/*
 * rioctl fabric after rio-scan, whose ids are not the plan's. A part of
 * driver_claims.c, whose boot it shares.
 */
#include <glob.h>
#include <json.h>
#include <sys/wait.h>

#include "selftests/guest/intree_cm.h"

#define DEVICES "/sys/bus/rapidio/devices/"
#define KEPT "\"$RIOVC_RUNDIR/kept.yaml\""
#define KEEP_IDS "rioctl fabric scan --format plan >" KEPT
#define CHANGE_TWO "sed -E '/name: (pe2|dsp4),/s/id: 0x0/id: 0x4/' " KEPT
#define ADD_MULTICAST \
	"echo 'multicast: [{name: m, id: 128, from: host, members: [pe1], address: 0, size: 1}]' >>" KEPT
#define PATIENCE_MS 30000
#define CM_SIZE 1000

/* The document that a shell command prints, which must end with @status. */
static struct json_object *output_of(const char *command, int status)
{
	/* NOLINTNEXTLINE(cert-env33-c) */
	FILE *stream = popen(command, "re");
	struct json_object *document = json_object_from_fd(fileno(stream));

	fprintf(stderr, "# %s: %s\n", command,
		json_object_to_json_string(
			json_object_object_get(document, "findings")));
	REQUIRE(pclose(stream) == W_EXITCODE(status, 0) && document);
	return document;
}

static u32 number_at(struct json_object *record, const char *key)
{
	return json_object_get_int64(json_object_object_get(record, key));
}

static const char *text_at(struct json_object *record, const char *key)
{
	return json_object_get_string(json_object_object_get(record, key));
}

/* The kernel names a device by its net, its kind and its tag. */
static long attribute_of(struct json_object *device, const char *name)
{
	char path[PATH_MAX], text[32] = "-1";
	FILE *file;

	snprintf(path, sizeof(path), DEVICES "00:%c:%04x/%s",
		 number_at(device, "switch") ? 's' : 'e',
		 number_at(device, "tag"), name);
	file = fopen(path, "re");
	if (file) {
		REQUIRE(fgets(text, sizeof(text), file));
		fclose(file);
	}
	return strtol(text, NULL, 0);
}

static void expect_the_kernels_devices(struct __test_metadata *_metadata)
{
	struct json_object *scan =
		output_of("RIOVC_PLAN= rioctl -j -n 0 fabric scan", 0);
	struct json_object *devices = json_object_object_get(scan, "devices");
	u32 tags = 0;
	glob_t found;

	ASSERT_EQ(0, glob(DEVICES "00:*", 0, NULL, &found));
	EXPECT_EQ(SEEN_BY_EACH, found.gl_pathc);
	globfree(&found);
	/* The first is the mport, which the kernel does not list. */
	ASSERT_EQ(1 + SEEN_BY_EACH, json_object_array_length(devices));
	for (u32 i = 1; i <= SEEN_BY_EACH; i++) {
		struct json_object *device = json_object_array_get_idx(devices,
								       i);
		const u32 identity = number_at(device, "identity");

		tags |= BIT(number_at(device, "tag"));
		EXPECT_EQ(identity >> 16, attribute_of(device, "did"));
		EXPECT_EQ(identity & 0xffff, attribute_of(device, "vid"));
		if (!number_at(device, "switch"))
			EXPECT_EQ(number_at(device, "id"),
				  attribute_of(device, "destid"));
	}
	EXPECT_EQ(SEEN_BY_EACH, __builtin_popcount(tags));
	json_object_put(scan);
}

TEST(our_scan_finds_the_devices_that_the_kernels_did)
{
	expect_the_kernels_devices(_metadata);
}

TEST(apply_renumbers_no_device_that_the_kernel_has_registered)
{
	struct json_object *result =
		output_of(KEEP_IDS " && " CHANGE_TWO
				   " | rioctl -j fabric apply /dev/stdin",
			  2);
	struct json_object *findings = json_object_object_get(result,
							      "findings");

	ASSERT_EQ(2, json_object_array_length(findings));
	for (u32 i = 0; i < 2; i++) {
		struct json_object *one = json_object_array_get_idx(findings,
								    i);

		EXPECT_STREQ(i ? "dsp4" : "pe2", text_at(one, "where"));
		EXPECT_NE(NULL, strstr(text_at(one, "evidence"),
				       "the kernel has registered it"));
	}
	json_object_put(result);
	expect_the_kernels_devices(_metadata);
}

static void cm_open_pair(struct cm_channel *pair, u32 from, u32 to)
{
	int status;

	REQUIRE(!cm_create(&pair[0], 0) && !cm_create(&pair[1], 0));
	REQUIRE(!cm_listen(&pair[1], to));
	if (!fork())
		_exit(!!cm_connect(&pair[0], from, to, pair[1].number));
	REQUIRE(!cm_accept(&pair[1], PATIENCE_MS));
	REQUIRE(wait(&status) > 0 && !status);
}

static bool cm_works(const struct cm_channel *pair)
{
	u8 sent[CM_HEADER_SIZE + CM_SIZE], received[CM_MESSAGE_MAX];
	static u32 number;

	for (u32 from = 0; from < 2; from++) {
		pattern_fill(sent + CM_HEADER_SIZE, CM_SIZE, ++number);
		if (cm_send(&pair[from], sent, sizeof(sent)) ||
		    cm_receive(&pair[!from], received, sizeof(received),
			       PATIENCE_MS) ||
		    !pattern_holds(received + CM_HEADER_SIZE, CM_SIZE, number))
			return false;
	}
	return true;
}

TEST(the_kernels_clients_work_after_an_apply_that_keeps_the_ids)
{
	struct cm_channel older[2], newer[2];
	struct json_object *result;

	ASSERT_EQ(0, module_load("rio_cm", ""));
	cm_open_pair(older, 0, 1);
	ASSERT_TRUE(cm_works(older));

	/* The multicast gives it something to change. */
	result = output_of(ADD_MULTICAST " && rioctl -j fabric apply " KEPT, 0);
	EXPECT_LT(0, json_object_array_length(
			     json_object_object_get(result, "findings")));
	json_object_put(result);
	json_object_put(output_of("rioctl -j fabric check " KEPT, 0));

	EXPECT_TRUE(cm_works(older));
	cm_open_pair(newer, 1, 0);
	EXPECT_TRUE(cm_works(newer));
	expect_the_kernels_devices(_metadata);
	/* These reads take the ids and hop counts that the kernel has kept. */
	check_devices(_metadata, "host");
	check_devices(_metadata, "pe3");
}
