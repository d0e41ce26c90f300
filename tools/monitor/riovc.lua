-- SPDX-License-Identifier: MIT
-- A Wireshark dissector for what `rioctl monitor --capture` writes: the records
-- of docs/monitor.md, the frames of docs/wire.md, and RapidIO's packet headers,
-- control symbols and port-writes. It is one file so that it installs as one.

-- An installed copy is loaded before one that is named with -X.
local known, loaded = pcall(Dissector.get, "riovc")
if known and loaded then
	return
end

local record = Proto("riovc", "riovc capture record")
local frame = Proto("riovc_frame", "riovc channel frame")
local rapidio = Proto("rapidio", "RapidIO")

---@alias Names table<integer, string>

local NO_ID = 0xffff
local COMMON_HEADER, EVENT_HEADER = 16, 32
local FRAME_HEADER, ORIGIN, RIDING_ACK, NAME = 8, 8, 8, 64

local KINDS = { "message", "packet", "symbol", "port-write", "logical capture", "other capture" }

---@type Names
local FRAME_TYPES = {
	[0x00] = "DATA", "REQUEST", "REPLY", "PROBE", "ACK", "POLL", "CLOSE", "ASK", "ARM", "CUT", "BOND",
	[0x80] = "ALIVE", [0x81] = "GONE", [0x82] = "HELLO", [0x83] = "BYE", [0x84] = "NUDGE",
	[0x85] = "LANDING", [0x86] = "PLACED", [0x87] = "RECALL", [0x88] = "RECALLED",
}
local LANDING_KINDS = { [0] = "frames", "ACKs", "bulk" }

---@type Names
local FTYPES = {
	[2] = "request", [5] = "write", [6] = "SWRITE", [7] = "flow control", [8] = "maintenance",
	[9] = "stream", [10] = "doorbell", [11] = "message", [13] = "response",
}
---@type table<integer, Names>
local TTYPES = {
	[2] = { [4] = "NREAD", [12] = "atomic increment", [13] = "atomic decrement",
		[14] = "atomic set", [15] = "atomic clear" },
	[5] = { [4] = "NWRITE", [5] = "NWRITE_R", [12] = "atomic swap",
		[13] = "atomic compare-and-swap", [14] = "atomic test-and-swap" },
	[8] = { [0] = "maintenance read", "maintenance write", "maintenance read response",
		"maintenance write response", "port-write" },
	[13] = { [0] = "response", [1] = "message response", [8] = "response with data" },
}
local STATUSES = { [0] = "DONE", [3] = "RETRY", [7] = "ERROR" }
local STYPE0 = { [0] = "accepted", "retry", "not accepted", "timestamp", "status", "VC status",
	"link-response", "vendor" }
local STYPE1 = { [0] = "start of packet", "stomp", "end of packet", "restart from retry",
	"link-request", "multicast event", [7] = "no-op" }
local CAUSES = { "unexpected ackID", "symbol CRC", "only maintenance accepted", "packet CRC",
	"bad character", "no resources", "descrambler sync", [31] = "general" }

-- The error of number n is the bit 0x80000000 >> n of the port's detect register.
---@type Names
local PORT_ERRORS = {
	[0] = "vendor", "link down", "discard timer", "link up",
	[8] = "S-bit parity", [9] = "corrupt symbol", [10] = "acknowledgement with unexpected ackID",
	[11] = "packet not accepted", [12] = "packet with unexpected ackID", [13] = "packet CRC",
	[14] = "packet too long", [15] = "bad character", [16] = "data in IDLE1",
	[17] = "descrambler lost sync", [18] = "bad ordered sequence", [26] = "ackID not outstanding",
	[27] = "protocol error", [28] = "frame toggle", [29] = "delineation",
	[30] = "unsolicited acknowledgement", [31] = "link time-out",
}

-- By size code * 2 + wdptr: the bytes of an access, and their offset in the double-word.
local SIZES = { [0] = 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 3, 2, 2, 5, 5, 4, 4, 6, 6, 7, 7,
	8, 16, 32, 64, 96, 128, 160, 192, 224, 256 }
local OFFSETS = { [0] = 0, 4, 1, 5, 2, 6, 3, 7, 0, 4, 0, 5, 2, 6, 0, 3, 0, 4, 0, 2, 0, 1 }

---Give a protocol its fields, and return them by the last part of their filter names.
---A type is uN for decimal, xN for hex, or else one of ProtoField's.
---@param proto Proto
---@param specs table<string, { [1]: string, [2]: string, [3]: Names? }> type, label, names of values
---@return table<string, ProtoField>
local function declare(proto, specs)
	local fields, list = {}, {}

	for key, spec in pairs(specs) do
		local name, kind, label = proto.name:lower() .. "." .. key, spec[1], spec[2]
		local radix, width = kind:match("^([ux])(%d+)$")

		if radix then
			fields[key] = ProtoField["uint" .. width](name, label,
				radix == "x" and base.HEX or base.DEC, spec[3])
		else
			fields[key] = ProtoField[kind](name, label)
		end
		list[#list + 1] = fields[key]
	end
	proto.fields = list
	return fields
end

local r = declare(record, {
	version = { "u8", "Version" },
	kind = { "u8", "Kind", KINDS },
	mport = { "u16", "Mport" },
	sent = { "bool", "Sent" },
	id = { "u16", "Id of the mport" },
	peer = { "u16", "Peer" },
	missed = { "u32", "Missed before this one" },
	sequence = { "u64", "Event" },
	error = { "u8", "Error", PORT_ERRORS },
	hops = { "u8", "Hops" },
	port_number = { "u8", "Port number" },
	port = { "string", "Port" },
})

local f = declare(frame, {
	type = { "x8", "Type", FRAME_TYPES },
	version = { "u8", "Version" },
	more = { "bool", "The message goes on" },
	chained = { "bool", "Another frame follows" },
	length = { "u16", "Length" },
	sequence = { "u16", "Sequence" },
	token = { "x32", "Token" },
	channel = { "string", "Channel" },
	payload = { "bytes", "Payload" },
	source = { "u16", "Sender" },
	source_token = { "x32", "Sender's token" },
	offer_flags = { "x16", "Offer flags" },
	window = { "u16", "Window" },
	message_max = { "u32", "Longest message" },
	features = { "x32", "Features" },
	total = { "u32", "TotalRcvPacks" },
	allow = { "u16", "AllowRcvPacks" },
	cut_flags = { "x16", "CUT flags" },
	bond_version = { "u8", "Bond's version" },
	bond_flags = { "x8", "BOND flags" },
	session = { "x32", "Session" },
	peer_session = { "x32", "Peer's session" },
	work = { "u32", "Work that the lane has brought" },
	ack_flags = { "x16", "ACK flags" },
	echo = { "u32", "Echo" },
	map = { "bytes", "Map of early frames" },
	received = { "u32", "Frames received" },
	sent = { "u32", "Frames sent or to be sent" },
	landing = { "u8", "Landing", LANDING_KINDS },
	frames = { "u32", "Frames" },
	from = { "u32", "From" },
	["until"] = { "u32", "Until" },
	generation = { "u32", "Generation" },
	address = { "x64", "Window's address" },
	window_size = { "u32", "Window's size" },
	offset = { "x32", "Landing's offset" },
	size = { "u32", "Landing's size" },
	doorbell = { "x16", "Doorbell" },
	refusal = { "u8", "Reason for refusing" },
	slots = { "u32", "Slots" },
	unclear = { "u32", "First frame whose slot is not clear" },
	last_length = { "u16", "Length of the last frame" },
	last_flags = { "x8", "Flags of the last frame" },
	checksum = { "x32", "Checksum" },
})

local p = declare(rapidio, {
	ackid = { "u8", "ackID" },
	vc = { "u8", "Virtual channel" },
	crf = { "u8", "Critical request flow" },
	prio = { "u8", "Priority" },
	tt = { "u8", "Ids", { [0] = "8-bit", "16-bit", "32-bit" } },
	ftype = { "u8", "Format type", FTYPES },
	destid = { "u32", "Destination" },
	srcid = { "u32", "Source" },
	ttype = { "u8", "Transaction type" },
	size = { "u16", "Size" },
	status = { "u8", "Status", STATUSES },
	tid = { "u8", "Transaction id" },
	address = { "x64", "Address" },
	hops = { "u8", "Hop count" },
	offset = { "x32", "Register" },
	xon = { "u8", "XON" },
	fam = { "u8", "Flow arbitration" },
	flow = { "u8", "Flow" },
	by_endpoint = { "u8", "Raised by an endpoint" },
	cos = { "u8", "Class of service" },
	stream_flags = { "x8", "Stream flags" },
	stream = { "u16", "Stream" },
	pdu_length = { "u32", "PDU length" },
	info = { "x16", "Info" },
	packets = { "u8", "Packets in the message" },
	letter = { "u8", "Letter" },
	mailbox = { "u8", "Mailbox" },
	segment = { "u8", "Segment" },
	data = { "bytes", "Rest of the capture" },
	delimiter = { "x8", "Delimiter" },
	stype0 = { "u8", "stype0", STYPE0 },
	parameter0 = { "u8", "Parameter 0" },
	parameter1 = { "u8", "Parameter 1" },
	cause = { "u8", "Cause", CAUSES },
	stype1 = { "u8", "stype1", STYPE1 },
	cmd = { "u8", "Command" },
	crc = { "x16", "CRC" },
	crc_ok = { "bool", "CRC is right" },
	tag = { "x32", "Component tag" },
	detect = { "x32", "Port's errors" },
	error = { "u8", "Error", PORT_ERRORS },
	port = { "u8", "Port" },
	logical = { "x32", "Logical and transport errors" },
	address_high = { "x32", "Address above 34 bits" },
})

local malformed = ProtoExpert.new("riovc.malformed", "It is shorter than its fields",
	expert.group.MALFORMED, expert.severity.ERROR)
local loss = ProtoExpert.new("riovc.loss", "Records are missing before this one",
	expert.group.SEQUENCE, expert.severity.WARN)
record.experts = { malformed, loss }

---Takes big-endian fields one after another. Past the end it yields nil.
---@class Reader
---@field tvb Tvb
---@field tree TreeItem
---@field at integer in bits
---@field limit integer likewise
local Reader = {}
Reader.__index = Reader

---@param tvb Tvb
---@param tree TreeItem
---@param first integer
---@param limit integer the byte after the last
---@return Reader
local function reader(tvb, tree, first, limit)
	return setmetatable({ tvb = tvb, tree = tree, at = first * 8, limit = math.min(limit, tvb:len()) * 8 }, Reader)
end

---@param bits integer
---@return TvbRange?
function Reader:skip(bits)
	local first = math.floor(self.at / 8)

	self.at = self.at + bits
	return bits > 0 and self.at <= self.limit and self.tvb(first, math.ceil(self.at / 8) - first) or nil
end

---@param bits integer up to 32
---@param field ProtoField? to show it as
---@return integer?, TvbRange?
function Reader:take(bits, field)
	local shift = self.at % 8
	local range = self:skip(bits)
	local value = range and range:bitfield(shift, bits)

	if range and field then
		self.tree:add(field, range, value)
	end
	return value, range
end

---Show the next bytes as they are, or else all that are left.
---@param field ProtoField
---@param bytes integer?
function Reader:show(field, bytes)
	local range = self:skip(bytes and bytes * 8 or math.max(self.limit - self.at, 0))

	if range then
		self.tree:add(field, range)
	end
end

local REST = 0

---@param layout { [1]: integer, [2]: ProtoField? }[] bits or REST, and the field
function Reader:follow(layout)
	for _, item in ipairs(layout) do
		if item[1] == REST then
			self:show(item[2])
		elseif item[1] == 64 then
			self:show(item[2], 8)
		else
			self:take(item[1], item[2])
		end
	end
end

---A name up to its padding. Anyone can choose one, and it must not steer a terminal.
---@param range TvbRange
---@return string
local function name_in(range)
	local text = range:string(ENC_UTF_8)

	---@param bytes string
	---@return string
	local function spell(bytes)
		return (bytes:gsub(".", function(byte) return string.format("\\x%02x", byte:byte()) end))
	end

	text = text:sub(1, (text:find("\0", 1, true) or 0) - 1)
	return (text:gsub("[\1-\31\127]", spell):gsub("\194[\128-\159]", spell))
end

---@class Context what a record's header says
---@field tvb Tvb
---@field pinfo Pinfo
---@field root TreeItem
---@field start integer of the content
---@field receiver integer the id of a message's
---@field wide_ids boolean
---@field wide_ackids boolean

-- Channel frames

local OFFER = { { 16, f.offer_flags }, { 16, f.window }, { 32, f.message_max }, { 32, f.features } }
local ACK_START = { { 32, f.total }, { 16, f.allow }, { 16, f.ack_flags } }
local CHECKSUM = { 32, f.checksum }
local BODIES = {
	REQUEST = OFFER,
	REPLY = OFFER,
	ACK = { ACK_START[1], ACK_START[2], ACK_START[3], { 32, f.echo }, { REST, f.map } },
	POLL = { { 32, f.echo } },
	CLOSE = { { 32, f.received }, { 32, f.sent } },
	ASK = { { 8, f.landing }, { 24 }, { 32, f.frames } },
	ARM = { { 32, f.from }, { 32, f["until"] }, { 8, f.landing } },
	CUT = { { 32, f.sent }, { 16, f.cut_flags } },
	BOND = { { 8, f.bond_version }, { 8, f.bond_flags }, { 16, f.window }, { 32, f.message_max },
		{ 32, f.session }, { 32, f.peer_session }, ACK_START[1], ACK_START[2], { 16 }, { 32, f.work },
		{ 32, f.sent } },
	ALIVE = { { 32, f.generation } },
	LANDING = { { 64, f.address }, { 32, f.window_size }, { 32, f.offset }, { 32, f.size },
		{ 16, f.doorbell }, { 16 }, { 8, f.landing }, { 8, f.refusal }, { 16 }, { 32, f.slots },
		{ 32, f.unclear } },
	PLACED = { { 16, f.sequence }, { 16, f.last_length }, { 8, f.frames }, { 8, f.last_flags }, { 16 },
		CHECKSUM, CHECKSUM, CHECKSUM, CHECKSUM, CHECKSUM, CHECKSUM, CHECKSUM, CHECKSUM, CHECKSUM },
}

-- Only a handshake names its channel. Tokens are reused, so each frame keeps the
-- name that held when it was first seen.
---@type table<integer, string>, table<string, string>
local names_by_end, names_by_frame = {}, {}

function record.init()
	names_by_end, names_by_frame = {}, {}
end

---The low half of a token is unique on its node, and data frames leave it as it is.
---@param id integer
---@param token integer
---@return integer
local function end_key(id, token)
	return id * 0x10000 + token % 0x10000
end

---@param context Context
---@param from Reader at the sender's id
---@param type_name string?
---@return string? the channel that it names
local function read_control(context, from, type_name)
	local id = from:take(16, f.source)
	from:skip(16)
	local token = from:take(32, f.source_token)
	local range = BODIES[type_name] == OFFER and from:skip(NAME * 8) or nil
	local name = range and name_in(range)

	if name and not context.pinfo.visited then
		names_by_end[end_key(id, token)] = name
	end
	from:follow(BODIES[type_name] or { { REST, f.payload } })
	return name
end

---@param context Context
---@param at integer where a whole header is
---@return string summary, integer? where the next frame starts
local function read_frame(context, at)
	local tvb = context.tvb
	local head = tvb(at, FRAME_HEADER)
	local control, riding, chained = head:bitfield(0, 1) == 1, head:bitfield(1, 1) == 1, head:bitfield(3, 1) == 1
	local length = head:bitfield(4, 12)
	local limit = at + FRAME_HEADER + (riding and RIDING_ACK or 0) + length
	local tree = context.root:add(frame, tvb(at, math.min(limit, tvb:len()) - at))
	local from = reader(tvb, tree, at, limit)
	local summary, token, name

	from:follow({ { 2 }, { 1, f.more }, { 1, f.chained }, { 12, f.length } })
	if control then
		local type = from:take(8, f.type)

		from:take(8, f.version)
		token = from:take(32, f.token)
		name = read_control(context, from, FRAME_TYPES[type])
		summary = FRAME_TYPES[type] or string.format("type 0x%02x", type)
	else
		tree:add(f.type, head:range(0, 1), 0)
		summary = string.format("DATA %d (%d bytes)%s", from:take(16, f.sequence), length, riding and " +ACK" or "")
		token = from:take(32, f.token)
		from:follow(riding and ACK_START or {})
		from:show(f.payload)
	end
	if limit > tvb:reported_len() or (control and length < ORIGIN) then
		tree:add_proto_expert_info(malformed)
		chained = false
	end

	local place = context.pinfo.number .. ":" .. at
	if not context.pinfo.visited then
		names_by_frame[place] = name or token ~= 0 and names_by_end[end_key(context.receiver, token)] or nil
	end
	if names_by_frame[place] then
		tree:add(f.channel, names_by_frame[place]):set_generated()
		summary = names_by_frame[place] .. ": " .. summary
	end
	tree:append_text(", " .. summary)
	return summary, chained and limit + -length % 8 or nil
end

---@param context Context
---@return string
local function read_message(context)
	local summaries, at = {}, context.start

	while at and at + FRAME_HEADER <= context.tvb:len() do
		summaries[#summaries + 1], at = read_frame(context, at)
	end
	return table.concat(summaries, ", ")
end

-- RapidIO

---@param size_code integer
---@param word integer that has wdptr at 4
---@return integer bytes, integer offset
local function access_of(size_code, word)
	local index = size_code * 2 + math.floor(word / 4) % 2

	return SIZES[index], OFFSETS[index] or 0
end

---@param from Reader at a word of address, wdptr and the address's two top bits
---@param size_code integer? nil if the address is that of a double-word
local function read_address(from, size_code)
	local word, range = from:take(32)
	local size, offset = nil, 0

	if word and size_code then
		size, offset = access_of(size_code, word)
		from.tree:add(p.size, range, size)
	end
	if word then
		from.tree:add(p.address, range, UInt64(word - word % 8 + offset, word % 4))
	end
end

---@param from Reader
---@return integer?
local function read_request(from)
	local ttype, size_code = from:take(4, p.ttype), from:take(4)

	from:take(8, p.tid)
	read_address(from, size_code)
	return ttype
end

---@param from Reader
---@return integer?
local function read_maintenance(from)
	local ttype = from:take(4, p.ttype)
	local size_code = from:take(4, (ttype == 2 or ttype == 3) and p.status or nil)

	from:follow({ { 8, p.tid }, { 8, p.hops } })
	local word, range = from:take(24)
	if word and ttype < 2 then
		local size, offset = access_of(size_code, word)

		from.tree:add(p.size, range, size)
		from.tree:add(p.offset, range, word - word % 8 + offset)
	end
	return ttype
end

local STREAM_START, STREAM_END, STREAM_EXTENDED = 0x80, 0x40, 0x04

---@param from Reader
local function read_stream(from)
	from:take(8, p.cos)
	local flags = from:take(8, p.stream_flags) or 0

	if bit.band(flags, STREAM_START + STREAM_EXTENDED) ~= 0 then
		from:take(16, p.stream)
	elseif bit.band(flags, STREAM_END) ~= 0 then
		local length, range = from:take(16)

		if length then
			from.tree:add(p.pdu_length, range, length == 0 and 0x10000 or length)
		end
	end
end

---@param from Reader
local function read_segment(from)
	local range = from:skip(16)

	if not range then
		return
	end
	local last, size_code = range:bitfield(0, 4), range:bitfield(4, 4)
	local mailbox, segment = range:bitfield(10, 2), range:bitfield(12, 4)
	from.tree:add(p.packets, range, last + 1)
	if size_code >= 9 and size_code <= 14 then
		from.tree:add(p.size, range, bit.lshift(8, size_code - 9))
	end
	from.tree:add(p.letter, range, range:bitfield(8, 2))
	-- A message of one packet has more mailboxes instead of segments.
	from.tree:add(p.mailbox, range, last == 0 and segment * 4 + mailbox or mailbox)
	from.tree:add(p.segment, range, last == 0 and 0 or segment)
end

---By ftype. Each reads what follows the ids, and returns the ttype if there is one.
---@type table<integer, fun(from: Reader): integer?>
local HEADERS = {
	[2] = read_request,
	[5] = read_request,
	[6] = read_address,
	[7] = function(from) from:follow({ { 1, p.xon }, { 3, p.fam }, { 4 }, { 7, p.flow }, { 1, p.by_endpoint } }) end,
	[8] = read_maintenance,
	[9] = read_stream,
	[10] = function(from) from:follow({ { 8 }, { 8, p.tid }, { 16, p.info } }) end,
	[11] = read_segment,
	[13] = function(from)
		local ttype = from:take(4, p.ttype)

		from:follow({ { 4, p.status }, { 8, p.tid } })
		return ttype
	end,
}

---@param ftype integer
---@param ttype integer?
---@param source integer?
---@param destination integer?
---@return string
local function packet_summary(ftype, ttype, source, destination)
	return string.format("%s from %s to %s", (TTYPES[ftype] or {})[ttype] or FTYPES[ftype] or "ftype " .. ftype,
		source or "?", destination or "?")
end

---@param context Context
---@param from Reader
---@return string
local function read_packet(context, from)
	from:follow(context.wide_ackids and { { 6, p.ackid } } or { { 5, p.ackid }, { 1 } })
	from:follow({ { 1, p.vc }, { 1, p.crf }, { 2, p.prio } })
	local tt, ftype = from:take(2, p.tt), from:take(4, p.ftype)
	local id_bits = ({ [0] = 8, 16, 32 })[tt]
	local destination, source, ttype

	if id_bits then
		destination, source = from:take(id_bits, p.destid), from:take(id_bits, p.srcid)
		ttype = HEADERS[ftype] and HEADERS[ftype](from)
	end
	from:show(p.data)
	return packet_summary(ftype, ttype, source, destination)
end

---@alias SymbolForm { parameter: integer, reserved: integer, crc: integer, polynomial: integer, start: integer, padding: integer }

-- A short symbol's CRC runs over one 0 bit more than it covers.
---@type SymbolForm
local SHORT_SYMBOL = { parameter = 5, reserved = 0, crc = 5, polynomial = 0x15, start = 0x1f, padding = 1 }
---@type SymbolForm
local LONG_SYMBOL = { parameter = 6, reserved = 14, crc = 13, polynomial = 0x525, start = 0, padding = 0 }

---@param bytes TvbRange of a symbol, without its delimiters
---@param form SymbolForm
---@return integer
local function symbol_crc(bytes, form)
	local covered, crc = bytes:len() * 8 - form.crc, form.start

	for i = 0, covered + form.padding - 1 do
		local feedback = bit.rshift(crc, form.crc - 1) ~= (i < covered and bytes:bitfield(i, 1) or 0)

		crc = bit.bxor(crc * 2 % bit.lshift(1, form.crc), feedback and form.polynomial or 0)
	end
	return crc
end

---@param context Context
---@param from Reader
---@return string
local function read_symbol(context, from)
	local long = context.tvb:len() - context.start >= 8
	local form = long and LONG_SYMBOL or SHORT_SYMBOL

	from:take(8, p.delimiter)
	local stype0 = from:take(3, p.stype0)
	from:take(form.parameter, p.parameter0)
	local parameter1, range = from:take(form.parameter, p.parameter1)
	if STYPE0[stype0] == "not accepted" then
		from.tree:add(p.cause, range, parameter1)
	end
	local stype1 = from:take(3, p.stype1)
	from:take(3, p.cmd)
	from:skip(form.reserved)

	local crc, crc_range = from:take(form.crc, p.crc)
	local right = crc == symbol_crc(context.tvb(context.start + 1, long and 6 or 3), form)
	from.tree:add(p.crc_ok, crc_range, right):set_generated()
	return string.format("symbol %s, %s%s", STYPE0[stype0], STYPE1[stype1] or "reserved", right and "" or ", bad CRC")
end

---@param _ Context
---@param from Reader
---@return string
local function read_port_write(_, from)
	local tag = from:take(32, p.tag)
	local _, detect = from:take(32, p.detect)

	for number = 0, 31 do
		if detect:bitfield(number, 1) == 1 then
			from.tree:add(p.error, detect, number)
		end
	end
	from:skip(24)
	local port = from:take(8, p.port)
	from:take(32, p.logical)
	return string.format("port-write from tag 0x%08x, port %d", tag, port)
end

---@param context Context
---@param from Reader
---@return string
local function read_logical(context, from)
	---An 8-bit id is the low byte of its field.
	---@param field ProtoField
	---@return integer?
	local function take_id(field)
		from:skip(context.wide_ids and 0 or 8)
		return (from:take(context.wide_ids and 16 or 8, field))
	end

	from:follow({ { 32, p.logical }, { 32, p.address_high } })
	read_address(from)
	local destination, source = take_id(p.destid), take_id(p.srcid)
	local ftype, ttype = from:take(4, p.ftype), from:take(4, p.ttype)
	return "logical error in " .. packet_summary(ftype, ttype, source, destination)
end

---By kind of record: the least content that it has, and what reads that.
---@type table<integer, { [1]: integer, [2]: fun(context: Context, from: Reader): string }>
local CONTENTS = {
	[2] = { 2, read_packet },
	[3] = { 4, read_symbol },
	[4] = { 16, read_port_write },
	[5] = { 20, read_logical },
	[6] = { 1, function(_, from)
		from:show(p.data)
		return KINDS[6]
	end },
}

-- Records

---@param id integer
---@return string
local function id_text(id)
	return id == NO_ID and "?" or tostring(id)
end

---@param context Context
---@param header Reader at the event's sequence
---@param kind integer
---@return string
local function read_event(context, header, kind)
	local tvb, content = context.tvb, CONTENTS[kind]

	if context.start < EVENT_HEADER or tvb:len() - context.start < content[1] then
		header.tree:add_proto_expert_info(malformed)
		return "malformed"
	end
	header:show(r.sequence, 8)
	local attributes = header:skip(32)
	local error = attributes:bitfield(31, 1) == 1 and attributes:bitfield(3, 5)
	if error then
		header.tree:add(r.error, attributes, error)
	end
	header:follow({ { 8, r.hops }, { 8, r.port_number } })
	local name = header:skip(header:take(16) * 8)
	if name then
		header.tree:add(r.port, name, name_in(name))
		context.pinfo.cols.src = name_in(name)
	end

	local tree = context.root:add(rapidio, tvb(context.start))
	local summary = content[2](context, reader(tvb, tree, context.start, tvb:len()))
	tree:append_text(", " .. summary)
	return error and (PORT_ERRORS[error] or "error " .. error) .. ": " .. summary or summary
end

---@param tvb Tvb
---@param pinfo Pinfo
---@param root TreeItem
function record.dissector(tvb, pinfo, root)
	local start = tvb:len() >= COMMON_HEADER and tvb(2, 2):uint() or 0

	pinfo.cols.protocol = "riovc"
	if start < COMMON_HEADER or start > tvb:len() then
		root:add(record, tvb()):add_proto_expert_info(malformed)
		return
	end

	local header = reader(tvb, root:add(record, tvb(0, start)), 0, start)
	header:take(8, r.version)
	local kind = header:take(8, r.kind)
	header:follow({ { 16 }, { 16, r.mport }, { 13 } })
	local wide_ackids, wide_ids, sent = header:take(1) == 1, header:take(1) == 1, header:take(1, r.sent) == 1
	local id, peer = header:take(16, r.id), header:take(16, r.peer)
	if header:take(32, r.missed) > 0 then
		header.tree:add_proto_expert_info(loss)
	end

	---@type Context
	local context = { tvb = tvb, pinfo = pinfo, root = root, start = start, receiver = sent and peer or id,
		wide_ids = wide_ids, wide_ackids = wide_ackids }
	if KINDS[kind] == "message" then
		pinfo.cols.src = id_text(sent and id or peer)
		pinfo.cols.dst = id_text(context.receiver)
		pinfo.cols.info = read_message(context)
	else
		pinfo.cols.info = CONTENTS[kind] and read_event(context, header, kind) or "a later kind of record"
	end
end

DissectorTable.get("wtap_encap"):add(wtap_encaps.USER0, record)
