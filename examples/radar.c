// SPDX-License-Identifier: MIT
/*
 * `radar range|azimuth MPORT`: a stage of a very small synthetic-aperture radar,
 * on the fabric of radar.yaml.
 *
 * The HOST broadcasts the aircraft's speed to the group "flight", as a line of
 * text for each block of pulses. The range stage makes up that block's echoes of
 * one target, compresses each pulse, and sends the block down "range-data". The
 * azimuth stage compresses across the pulses, which focuses the target only if
 * it has that same speed. Neither knows where the other runs, and a block is one
 * message, so the HOST can move the azimuth stage at any time.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <riovc/group.h>

#define SIDE 32 /* pulses in a block, and range bins in a pulse */
#define REACH 8 /* samples on each side of a chirp's centre */
#define TAPS (2 * REACH + 1)
#define STEPS 64 /* of phase, in a turn */
#define PULSE_RATE 2.0F
#define FULL_SCALE 16384

/* Big-endian, since the PEs need not be alike. */
struct block {
	uint32_t number;
	struct {
		uint16_t i, q;
	} samples[SIDE][SIDE];
};

/* Sparse does not know C's complex types. */
struct iq {
	float i, q;
};

static const int members[] = { 0, 1, 2, 3 };
static struct iq phases[STEPS];
static struct riovc_channel *range_data;
static struct riovc_group *flight;
static uint32_t speeds_heard;

static ssize_t check(ssize_t result)
{
	if (result >= 0)
		return result;
	fprintf(stderr, "radar: %s\n", riovc_last_error());
	exit(2);
}

/* In m/s, or 0 once the flight is over. */
static float next_speed(void)
{
	char line[32] = "";
	unsigned int source;
	const ssize_t length = riovc_group_recv(
		flight, &source, line, sizeof(line) - 1, RIOVC_FOREVER);

	if (length == -EPIPE)
		return 0;
	check(length);
	speeds_heard++;
	return strtof(line, NULL);
}

static float doppler_rate(float speed)
{
	return speed * speed / 20000;
}

static struct iq product(struct iq a, struct iq b)
{
	return (struct iq){ a.i * b.i - a.q * b.q, a.i * b.q + a.q * b.i };
}

static struct iq chirp(float rate, int offset)
{
	if (abs(offset) > REACH)
		return (struct iq){ 0, 0 };
	return phases[(unsigned int)(rate * (float)(offset * offset)) % STEPS];
}

/* The matched filter: it turns a chirp around @centre into 1. */
static struct iq compress(const struct iq *line, float rate, int centre)
{
	struct iq mean = { 0, 0 };

	for (int n = 0; n < SIDE; n++) {
		const struct iq tap = chirp(rate, n - centre);

		mean.i += (line[n].i * tap.i + line[n].q * tap.q) / TAPS;
		mean.q += (line[n].q * tap.i - line[n].i * tap.q) / TAPS;
	}
	return mean;
}

/* The target is elsewhere in each block, so none can pass for another. */
static int target_bin(uint32_t number)
{
	return REACH + (int)(number * 5 % (SIDE - 2 * REACH));
}

static int target_pulse(uint32_t number)
{
	return REACH + (int)(number * 3 % (SIDE - 2 * REACH - 1));
}

static uint16_t to_wire(float value)
{
	return htons((int16_t)(FULL_SCALE * value));
}

static float from_wire(uint16_t value)
{
	return (float)(int16_t)ntohs(value) / FULL_SCALE;
}

static void compress_range(struct block *block, uint32_t number, float speed)
{
	block->number = htonl(number);
	for (int pulse = 0; pulse < SIDE; pulse++) {
		const struct iq doppler = chirp(doppler_rate(speed),
						pulse - target_pulse(number));
		struct iq echo[SIDE];

		for (int bin = 0; bin < SIDE; bin++)
			echo[bin] = product(doppler,
					    chirp(PULSE_RATE,
						  bin - target_bin(number)));
		for (int bin = 0; bin < SIDE; bin++) {
			const struct iq sample = compress(echo, PULSE_RATE,
							  bin);

			block->samples[bin][pulse].i = to_wire(sample.i);
			block->samples[bin][pulse].q = to_wire(sample.q);
		}
	}
}

/* Returns whether the brightest point is the target, in focus. */
static int compress_azimuth(const struct block *block, float speed)
{
	const uint32_t number = ntohl(block->number);
	int peak_bin = 0, peak_pulse = 0;
	float peak = 0;

	for (int bin = 0; bin < SIDE; bin++) {
		struct iq line[SIDE];

		for (int pulse = 0; pulse < SIDE; pulse++) {
			line[pulse].i = from_wire(block->samples[bin][pulse].i);
			line[pulse].q = from_wire(block->samples[bin][pulse].q);
		}
		for (int pulse = 0; pulse < SIDE; pulse++) {
			const struct iq point =
				compress(line, doppler_rate(speed), pulse);
			const float power = point.i * point.i +
					    point.q * point.q;

			if (power > peak) {
				peak = power;
				peak_bin = bin;
				peak_pulse = pulse;
			}
		}
	}
	printf("block %u at %.0f m/s: target in bin %2d, pulse %2d, focus %.0f%%\n",
	       number, speed, peak_bin, peak_pulse, 100 * peak);
	return peak > 0.99F && peak_bin == target_bin(number) &&
	       peak_pulse == target_pulse(number);
}

static int run_range(void)
{
	struct block block;
	float speed;

	while ((speed = next_speed()) > 0) {
		compress_range(&block, speeds_heard - 1, speed);
		check(riovc_send(range_data, &block, sizeof(block),
				 RIOVC_FOREVER));
	}
	check(riovc_close(range_data, RIOVC_FOREVER));
	return 0;
}

/*
 * A spare leaves the speeds queued until its first block comes. After a window
 * of them, 64, that would hold the HOST back: a longer flight needs riovc_poll().
 */
static int run_azimuth(void)
{
	struct block block;
	float speed = 0;
	ssize_t length;

	while ((length = riovc_recv(range_data, &block, sizeof(block),
				    RIOVC_FOREVER)) != -EPIPE) {
		if (check(length) != sizeof(block))
			return fputs("radar: that is no block\n", stderr), 2;
		while (speeds_heard <= ntohl(block.number) &&
		       (speed = next_speed()) > 0)
			;
		if (!compress_azimuth(&block, speed))
			return fputs("radar: the image is wrong\n", stderr), 2;
	}
	if (riovc_stat(range_data, RIOVC_STAT_FATE) == RIOVC_FATE_MOVED)
		puts("the stage has moved away");
	check(riovc_close(range_data, RIOVC_FOREVER));

	/* The HOST counts a member that leaves before the end as lost. */
	while (next_speed() > 0)
		;
	return 0;
}

int main(int argc, char **argv)
{
	const int is_range = argc == 3 && !strcmp(argv[1], "range");
	const struct iq step = { 0.99518473F, 0.09801714F };
	struct riovc_context *context;
	int status;

	if (argc != 3 || (!is_range && strcmp(argv[1], "azimuth") != 0))
		return fputs("usage: radar range|azimuth MPORT\n", stderr), 1;
	setlinebuf(stdout);
	phases[0].i = 1;
	for (int i = 1; i < STEPS; i++)
		phases[i] = product(phases[i - 1], step);

	check(riovc_context_new(&context, argv[2], NULL));
	check(riovc_open(context, "range-data", RIOVC_PEER_ANY, NULL,
			 &range_data));
	check(riovc_group_open(context, "flight", members,
			       sizeof(members) / sizeof(*members), NULL,
			       RIOVC_GROUP_RECV_ONLY, NULL, &flight));

	status = is_range ? run_range() : run_azimuth();
	if (!status)
		check(riovc_group_close(flight, RIOVC_FOREVER));
	riovc_context_free(context);
	return status;
}
