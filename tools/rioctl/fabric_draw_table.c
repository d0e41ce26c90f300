// SPDX-License-Identifier: MIT
/* A line for the mport and one for each link, flat or as a tree. */
#include <libsmartcols.h>
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/rioctl/fabric_draw_formats.h"

/*
 * A deeper branch goes on as a tree of its own. Else a chain's indents would
 * grow as the square of its length, and smartcols would recurse as deep.
 */
#define DEPTH_MAX 16

enum column {
	COLUMN_DEVICE,
	COLUMN_AT,
	COLUMN_ID,
	COLUMN_PART,
	COLUMN_LINK,
	COLUMN_SPEED,
	COLUMN_NOTE,
	COLUMN_COUNT
};

/* Where a device's links hang. */
struct branch {
	struct libscols_line *line; /* NULL until the device is listed */
	u32 depth;
};

struct listing {
	const struct drawing *drawing;
	struct libscols_table *table;
	struct branch *branches; /* by device */
	bool as_tree;
};

/* It frees @text, which may be NULL. */
static void set_cell(struct libscols_line *line, enum column column, char *text)
{
	if (scols_line_set_data(line, column, text ?: "-"))
		must(NULL);
	free(text);
}

static struct libscols_line *new_line(const struct listing *listing,
				      struct libscols_line *parent)
{
	struct libscols_line *line = must(scols_table_new_line(
		listing->table, listing->as_tree ? parent : NULL));

	for (enum column column = 0; column < COLUMN_COUNT; column++)
		set_cell(line, column, NULL);
	return line;
}

static void set_device(const struct listing *listing,
		       struct libscols_line *line,
		       const struct riovc_device *device)
{
	set_cell(line, COLUMN_ID, draw_id(listing->drawing, device));
	set_cell(line, COLUMN_PART, format_text("%s", device->part));
	set_cell(line, COLUMN_NOTE, draw_remarks(device));
}

static void add_root(const struct listing *listing, u32 index)
{
	const struct riovc_device *device =
		riovc_fabric_device(listing->drawing->fabric, index);
	struct branch *branch = &listing->branches[index];
	struct libscols_line *line = new_line(listing, NULL);

	set_cell(line, COLUMN_DEVICE, format_text("%s", device->name));
	if (branch->line)
		set_cell(line, COLUMN_NOTE, format_text("continued"));
	else
		set_device(listing, line, device);
	*branch = (struct branch){ .line = line };
}

static void add_link(const struct listing *listing,
		     const struct drawn_link *link)
{
	struct branch *near = &listing->branches[link->near_index];
	struct libscols_line *line;

	if (listing->as_tree && near->depth == DEPTH_MAX)
		add_root(listing, link->near_index);
	line = new_line(listing, near->line);
	set_cell(line, COLUMN_AT,
		 format_text("%s/%u", link->near->name, link->near_port));
	set_cell(line, COLUMN_LINK,
		 format_text("%s", riovc_link_state_name(link->state)));
	set_cell(line, COLUMN_SPEED, draw_speed(link));
	if (!link->far) {
		set_cell(line, COLUMN_DEVICE,
			 format_text("%s", draw_stranger(link)));
		return;
	}

	set_cell(line, COLUMN_DEVICE,
		 format_text("%s/%u", link->far->name, link->far_port));
	set_device(listing, line, link->far);
	if (link->far->parent == (s32)link->near_index &&
	    link->far->parent_port == link->near_port)
		listing->branches[link->far_index] =
			(struct branch){ line, near->depth + 1 };
	else
		set_cell(line, COLUMN_NOTE, format_text("closes a loop"));
}

int draw_table(const struct drawing *drawing, bool as_tree)
{
	static const char *const headings[COLUMN_COUNT] = {
		"DEVICE", "AT", "ID", "PART", "LINK", "SPEED", "NOTE",
	};
	const struct listing listing = {
		.drawing = drawing,
		.table = must(scols_new_table()),
		.branches = must(calloc(drawing->device_count + 1,
					sizeof(struct branch))),
		.as_tree = as_tree,
	};

	scols_table_set_termforce(listing.table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(listing.table, "  ");
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		must(scols_table_new_column(listing.table, headings[column], 0,
					    as_tree && column == COLUMN_DEVICE ?
						    SCOLS_FL_TREE :
						    0));

	for (u32 device = 0, link = 0; device < drawing->device_count;
	     device++) {
		if (!listing.branches[device].line)
			add_root(&listing, device);
		for (; link < drawing->link_count &&
		       drawing->links[link].near_index == device;
		     link++)
			add_link(&listing, &drawing->links[link]);
	}
	scols_print_table(listing.table);
	scols_unref_table(listing.table);
	free(listing.branches);
	return STATUS_DONE;
}
