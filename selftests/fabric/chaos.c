// SPDX-License-Identifier: MIT
/*
 * riovc-test: memory,stock,debug selftests/plans/mixed.yaml
 *
 * Channels are suspended, resumed and moved at random, by real daemons, while
 * links lose messages and the daemons are killed.
 *
 * A channel has two sides, and each side a succession of tenants: the handles
 * that were its end. In the end, what the tenants of one side received, laid end
 * to end, must be exactly what those of the other side sent.
 */
#include <json.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "selftests/fabric/pair.h"
#include "tools/riovcd/request.h"

#define NODES_MAX 4
#define CHANNELS_MAX 8
#define ORDERS_MAX 1000
#define LENGTH_MAX 20000
#define WINDOW 8
/* On a slow machine, traffic would otherwise crowd the orders out. */
#define MESSAGES_PER_ORDER 24
#define STATUS_FAILED 2

static const char *const node_names[] = { "host", "pe1", "pe2", "pe3" };

static const struct scale {
	const char *kernel;
	int nodes, channels, orders, kills;
	int pause_us; /* the longest between two turns of an application */
	u32 typed; /* one order in so many is given by rioctl */
} scales[] = {
	{ "memory", 4, 8, ORDERS_MAX, 12, 30000, 16 },
	{ "stock", 3, 1, 24, 3, 40000, 1 },
	{ "debug", 3, 1, 10, 3, 400000, 1 },
}, *scale;

/* It starts each message, and seeds the rest. */
struct label {
	u16 node;
	u16 stay; /* how many tenants the channel has had there before */
	u32 number;
};

struct tenant {
	struct label next; /* to send */
	struct label *received;
	size_t count;
};

/* The application of one channel on one node: an end, or else a spare. */
struct seat {
	struct channel *channel;
	pthread_t thread;
	int node;
	u32 random;
	struct tenant tenants[ORDERS_MAX + 1];
	int arrivals; /* of an end, as ordered */
	atomic_int stays; /* as they began */
	atomic_int departures;
	atomic_int state;
};

struct side {
	struct tenant *tenants[ORDERS_MAX + 1];
	int count;
	struct seat *seat;
};

static struct channel {
	char name[16];
	pthread_t thread;
	u32 random;
	bool suspended;
	struct seat seats[NODES_MAX];
	struct side sides[2];
	atomic_long quota, sent, received;
} channels[CHANNELS_MAX];

static struct riovc_context *contexts[NODES_MAX];
static pid_t daemons[NODES_MAX];
static atomic_int orders, moves, failures;
static atomic_bool hushed, over;

static u32 seed_of(struct label label)
{
	return (label.node * 1009U + label.stay) * 1000003 + label.number;
}

static size_t length_of(struct label label)
{
	static const u32 limits[] = { 1, 64, 64, 600, 600, 4200, LENGTH_MAX };
	u32 random = seed_of(label);
	const u32 limit = limits[next_random(&random) % ARRAY_SIZE(limits)];

	return next_random(&random) % limit;
}

struct message {
	struct label label;
	u8 body[LENGTH_MAX];
};

static int send_next(struct seat *seat, struct tenant *tenant,
		     struct riovc_channel *handle)
{
	const size_t length = length_of(tenant->next);
	struct message message;
	int error;

	message.label = tenant->next;
	pattern_fill(message.body, length, seed_of(message.label));
	error = riovc_send(handle, &message, sizeof(struct label) + length,
			   RIOVC_NOWAIT);
	REQUIRE(!error || error == -EAGAIN || error == -EPIPE);
	if (!error) {
		tenant->next.number++;
		seat->channel->sent++;
	}
	return error;
}

static int receive_next(struct seat *seat, struct tenant *tenant,
			struct riovc_channel *handle)
{
	struct message message;
	const ssize_t got = riovc_recv(handle, &message, sizeof(message),
				       RIOVC_NOWAIT);
	size_t length;

	if (got == -EAGAIN || got == -EPIPE)
		return (int)got;
	REQUIRE(got >= (ssize_t)sizeof(struct label));
	length = got - sizeof(struct label);
	REQUIRE(length == length_of(message.label));
	REQUIRE(pattern_holds(message.body, length, seed_of(message.label)));

	if (!(tenant->count & (tenant->count - 1)))
		tenant->received = reallocarray(tenant->received,
						2 * tenant->count + 1,
						sizeof(struct label));
	REQUIRE(tenant->received);
	tenant->received[tenant->count++] = message.label;
	seat->channel->received++;
	return 0;
}

/* In fits and starts, so that a cut finds queues of every length. */
static void talk(struct seat *seat, struct riovc_channel *handle)
{
	struct tenant *tenant = &seat->tenants[seat->stays];
	int error = 0;

	tenant->next = (struct label){ seat->node, seat->stays, 0 };
	seat->stays++;
	while (error != -EPIPE) {
		u32 sends = hushed ? 0 : next_random(&seat->random) % 6;
		u32 receives = next_random(&seat->random) % 6;

		while (sends-- && seat->channel->sent < seat->channel->quota &&
		       !send_next(seat, tenant, handle))
			;
		for (error = 0; !error && receives--;)
			error = receive_next(seat, tenant, handle);
		seat->state = riovc_stat(handle, RIOVC_STAT_STATE);
		if (error != -EPIPE)
			usleep(next_random(&seat->random) % scale->pause_us);
	}
	REQUIRE(riovc_stat(handle, RIOVC_STAT_FATE) == RIOVC_FATE_MOVED ||
		(over &&
		 riovc_stat(handle, RIOVC_STAT_FATE) == RIOVC_FATE_DELETED));
}

static void *run_application(void *argument)
{
	struct seat *seat = argument;
	struct riovc_options *options;

	REQUIRE(!riovc_options_new(&options));
	REQUIRE(!riovc_options_set(options, RIOVC_OPT_WINDOW, WINDOW));
	while (!over) {
		struct riovc_channel *handle;
		int error;

		REQUIRE(!riovc_options_set(options, RIOVC_OPT_DIRECT,
					   next_random(&seat->random) % 3 > 0));
		handle = channel_to(contexts[seat->node], seat->channel->name,
				    RIOVC_PEER_ANY, options);
		do
			error = riovc_wait_connected(handle, 200);
		while (error == -ETIMEDOUT && !over);
		if (error == -EPIPE) {
			/* The cut outran the agent, which gave it the old order. */
			REQUIRE(riovc_stat(handle, RIOVC_STAT_FATE) ==
				RIOVC_FATE_MOVED);
			REQUIRE(!riovc_stat(handle,
					    RIOVC_STAT_MESSAGES_RECEIVED));
			REQUIRE(!riovc_close(handle, PATIENCE));
		} else if (error != -ETIMEDOUT) {
			REQUIRE(!error);
			talk(seat, handle);
			REQUIRE(!riovc_close(handle, PATIENCE));
			seat->departures++;
		}
	}
	riovc_options_free(options);
	return NULL;
}

/* Both its outputs go to @output, unless that is negative. */
static pid_t spawn(const char *const *words, int output)
{
	posix_spawn_file_actions_t actions;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	for (int fd = STDOUT_FILENO; output >= 0 && fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_adddup2(&actions, output, fd);
	REQUIRE(!posix_spawnp(&pid, words[0], &actions, NULL,
			      (char *const *)words, environ));
	posix_spawn_file_actions_destroy(&actions);
	return pid;
}

static int status_of(pid_t pid)
{
	int status;

	REQUIRE(waitpid(pid, &status, 0) == pid);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static __thread char said[1 << 14];

/* Whether it succeeded. What it printed is left in said[]. */
static bool run_command(const char *const *words)
{
	size_t length = 0;
	int ends[2], status;
	ssize_t got;
	pid_t pid;

	REQUIRE(!pipe2(ends, O_CLOEXEC));
	pid = spawn(words, ends[1]);
	close(ends[1]);
	while ((got = read(ends[0], said + length, sizeof(said) - 1 - length)) >
	       0)
		length += got;
	said[length] = '\0';
	close(ends[0]);

	status = status_of(pid);
	if (status) {
		failures++;
		fprintf(stderr, "# %s %s: %s", words[3], words[4], said);
	}
	REQUIRE(!status || status == STATUS_FAILED);
	return !status;
}

#define VC(...) \
	run_command((const char *[]){ "rioctl", "-j", "vc", __VA_ARGS__, NULL })

/* What rioctl would send, without the 50 ms that it takes to start under ASan. */
static bool ask_host(const struct request *request)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct reply reply = { .status = STATUS_FAILED, .text = "no answer" };

	snprintf(address.sun_path, sizeof(address.sun_path), REQUEST_SOCKET,
		 run_directory(), 0);
	if (!connect(fd, (struct sockaddr *)&address, sizeof(address)) &&
	    send(fd, request, sizeof(*request), MSG_NOSIGNAL) > 0)
		recv(fd, &reply, sizeof(reply), 0);
	close(fd);
	if (reply.status) {
		failures++;
		fprintf(stderr, "# %s: %s\n", request->name, reply.text);
	}
	return !reply.status;
}

/* Only a move has @from and @to. */
static bool order(struct channel *channel, enum request_verb verb,
		  const struct seat *from, const struct seat *to)
{
	struct request request = { .version = REQUEST_VERSION,
				   .verb = verb,
				   .timeout_ms = 30000,
				   .patience_ms = 3000 };

	strcpy(request.name, channel->name);
	if (verb == REQUEST_MOVE) {
		strcpy(request.nodes[0], node_names[from->node]);
		strcpy(request.nodes[1], node_names[to->node]);
	}
	if (next_random(&channel->random) % scale->typed)
		return ask_host(&request);
	if (verb == REQUEST_MOVE)
		return VC("move", request.name, "--from", request.nodes[0],
			  "--to", request.nodes[1]);
	return VC(verb == REQUEST_SUSPEND ? "suspend" : "resume", request.name);
}

/* A command may fail while a daemon is away, and yet have taken effect. */
#define INSIST(condition)                                             \
	do {                                                          \
		const time_t deadline = time(NULL) + PATIENCE / 1000; \
		while (!(condition)) {                                \
			REQUIRE(time(NULL) < deadline);               \
			usleep(100000);                               \
		}                                                     \
	} while (0)

/* Whether the HOST's entry for @channel has @text at the JSON pointer @key. */
static bool listed(const struct channel *channel, const char *key,
		   const char *text)
{
	struct json_object *document, *value;
	bool found;

	if (!VC("show", channel->name))
		return false;
	document = json_tokener_parse(said);
	found = !json_pointer_getf(document, &value, "/channels/0/%s", key) &&
		strstr(json_object_to_json_string(value), text);
	json_object_put(document);
	return found;
}

static void arrive(struct side *side, struct seat *seat)
{
	side->seat = seat;
	side->tenants[side->count++] = &seat->tenants[seat->arrivals++];
}

static bool has_begun(const struct side *side)
{
	REQUIRE(side->seat->stays <= side->seat->arrivals);
	return side->seat->stays == side->seat->arrivals;
}

static bool both_are(const struct channel *channel, enum riovc_state state)
{
	for (int i = 0; i < 2; i++)
		if (!has_begun(&channel->sides[i]) ||
		    channel->sides[i].seat->state != (int)state)
			return false;
	return true;
}

static void toggle(struct channel *channel)
{
	INSIST(order(channel,
		     channel->suspended ? REQUEST_RESUME : REQUEST_SUSPEND,
		     NULL, NULL));
	channel->suspended = !channel->suspended;
	if (channel->suspended && !(next_random(&channel->random) % 4))
		REQUIRE(EVENTUALLY(both_are(channel, RIOVC_HG)));
}

/* The other side may be in mid-move, and the spare still busy with its past. */
static void move(struct channel *channel)
{
	struct side *side = &channel->sides[next_random(&channel->random) % 2];
	struct seat *spare;

	do
		spare = &channel->seats[next_random(&channel->random) %
					scale->nodes];
	while (spare == channel->sides[0].seat ||
	       spare == channel->sides[1].seat);

	/* An end that came and went unseen would leave a gap in the records. */
	REQUIRE(EVENTUALLY(has_begun(side)));
	INSIST(order(channel, REQUEST_MOVE, side->seat, spare) ||
	       listed(channel, "ends", node_names[spare->node]));
	arrive(side, spare);
	moves++;
}

static void *give_orders(void *argument)
{
	struct channel *channel = argument;

	for (int i = 0; i < scale->orders / scale->channels; i++, orders++) {
		const u32 chance = next_random(&channel->random) % 6;

		/* It lets the traffic start, for the order to strike it. */
		channel->quota = channel->sent + MESSAGES_PER_ORDER;
		usleep(next_random(&channel->random) % scale->pause_us);
		if (chance < (channel->suspended ? 1 : 3))
			move(channel);
		else
			toggle(channel);
	}
	if (channel->suspended)
		toggle(channel);
	return NULL;
}

static void start_daemon(int node)
{
	daemons[node] = spawn(
		(const char *[]){ "riovcd", "-n", node_names[node], NULL }, -1);
}

/* Each in turn, spread over the run, and at any point of a command. */
static void kill_daemons(u32 random)
{
	const int first = next_random(&random) % scale->nodes;
	const int share = scale->orders / scale->kills;

	for (int i = 0; i < scale->kills; i++) {
		const int due = i * share + next_random(&random) % share;
		const int node = (first + i) % scale->nodes;

		while (orders < due)
			usleep(2000);
		usleep(next_random(&random) % scale->pause_us);
		REQUIRE(!kill(daemons[node], SIGKILL));
		REQUIRE(status_of(daemons[node]) == 128 + SIGKILL);
		usleep(next_random(&random) % scale->pause_us);
		start_daemon(node);
	}
}

static void start_channel(struct channel *channel, u32 *random)
{
	const int number = channel - channels;
	char ends[32];

	snprintf(channel->name, sizeof(channel->name), "chaos-%d", number);
	channel->random = next_random(random);
	for (int node = 0; node < scale->nodes; node++) {
		struct seat *seat = &channel->seats[node];

		seat->channel = channel;
		seat->node = node;
		seat->random = next_random(random);
		seat->thread = start_thread(run_application, seat);
	}
	for (int i = 0; i < 2; i++)
		arrive(&channel->sides[i],
		       &channel->seats[(number + 1 + i) % scale->nodes]);
	snprintf(ends, sizeof(ends), "%s,%s",
		 node_names[channel->sides[0].seat->node],
		 node_names[channel->sides[1].seat->node]);
	INSIST(VC("create", channel->name, "--ends", ends));
}

static bool has_settled(const struct channel *channel)
{
	int present = 0;

	for (int node = 0; node < scale->nodes; node++)
		present += channel->seats[node].arrivals -
			   channel->seats[node].departures;
	return present == 2 && both_are(channel, RIOVC_NM) &&
	       channel->received >= channel->sent;
}

static bool all_arrived(const struct side *from, const struct side *to)
{
	struct tenant *const *reader = to->tenants;
	struct tenant *const *last = &to->tenants[to->count - 1];
	size_t place = 0;

	for (int i = 0; i < from->count; i++) {
		struct label label = from->tenants[i]->next;
		const u32 count = label.number;

		for (label.number = 0; label.number < count; label.number++) {
			for (; reader < last && place == (*reader)->count;
			     place = 0)
				reader++;
			if (place < (*reader)->count &&
			    !memcmp(&(*reader)->received[place++], &label,
				    sizeof(label)))
				continue;
			fprintf(stderr,
				"# message %u of %u from tenant %d is not next at tenant %td\n",
				label.number, count, i, reader - to->tenants);
			return false;
		}
	}
	return true;
}

static void choose_scale(void)
{
	const char *kernel = getenv("RIOVC_KERNEL") ?: "memory";

	for (size_t i = 0; i < ARRAY_SIZE(scales); i++)
		if (!strcmp(scales[i].kernel, kernel))
			scale = &scales[i];
	REQUIRE(scale);
}

FIXTURE(chaos)
{
	char unused;
};

FIXTURE_SETUP(chaos)
{
	choose_scale();
	for (int node = 0; node < scale->nodes; node++) {
		set_faults(node, 1, 1);
		contexts[node] = context_on(node, NULL);
		start_daemon(node);
	}
}

FIXTURE_TEARDOWN(chaos)
{
}

CASE(chaos, nothing_is_lost_or_repeated)
{
	struct channel *channel, *const end = channels + scale->channels;
	u32 random = test_seed();
	long messages = 0;

	for (channel = channels; channel < end; channel++)
		start_channel(channel, &random);
	for (channel = channels; channel < end; channel++)
		channel->thread = start_thread(give_orders, channel);
	kill_daemons(random);
	for (channel = channels; channel < end; channel++)
		pthread_join(channel->thread, NULL);

	hushed = true;
	for (channel = channels; channel < end; channel++) {
		EXPECT_TRUE(EVENTUALLY(has_settled(channel)));
		INSIST(listed(channel, "state", "NM"));
	}
	over = true;
	for (channel = channels; channel < end; channel++) {
		INSIST(VC("delete", channel->name));
		for (int node = 0; node < scale->nodes; node++)
			pthread_join(channel->seats[node].thread, NULL);
		EXPECT_TRUE(
			all_arrived(&channel->sides[0], &channel->sides[1]));
		EXPECT_TRUE(
			all_arrived(&channel->sides[1], &channel->sides[0]));
		EXPECT_EQ((long)channel->sent, (long)channel->received);
		messages += channel->received;
	}
	printf("# %d orders, of which %d moves; %d kills; %d commands failed; %ld messages\n",
	       orders, moves, scale->kills, failures, messages);
	EXPECT_GT((int)moves, 0);
	EXPECT_GT(messages, 0);

	for (int node = 0; node < scale->nodes; node++) {
		riovc_context_free(contexts[node]);
		kill(daemons[node], SIGTERM);
		EXPECT_EQ(0, status_of(daemons[node]));
	}
	EXPECT_FALSE(leaked());
}

TEST_HARNESS_MAIN
