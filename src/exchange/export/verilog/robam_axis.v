// The core behind two AXI4-Stream ports. Each packet that comes in gets one answer.
//
// A packet is a string of bytes, with the first in the low bits of a beat, padded to whole beats.
// Cues and answers have the same parts, each with its low byte first:
//
//   bytes   a cue                           an answer
//   1       bit 0: from_b; bit 1: 0         bit 0: settled; bit 1: match; bit 2: refused
//   1       max_rounds                      rounds
//   4       ignored                         index
//   then    a, a_known, b and b_known, each in whole bytes
//
// A packet whose first beat has bit 1 set loads a model. The words of load.mem follow that beat,
// each in whole beats, and the answer is all zero.
//
// A packet of the wrong length is refused, and so is a cue while the memory holds no whole model.
`default_nettype none

module robam_axis #(
    parameter STREAM_BITS = 8,  // Any multiple of 8.
    parameter PRELOAD = 1,      // These three are the core's.
    parameter WEIGHTS_FILE = "weights.mem",
    parameter THRESHOLDS_FILE = "thresholds.mem"
) (
    input wire aclk,
    input wire aresetn,  // Synchronous, and active low.

    input wire [STREAM_BITS-1:0] s_axis_tdata,
    input wire s_axis_tlast,
    input wire s_axis_tvalid,
    output reg s_axis_tready,

    output wire [STREAM_BITS-1:0] m_axis_tdata,
    output reg m_axis_tlast,
    output reg m_axis_tvalid,
    input wire m_axis_tready,

    output wire busy  // The core is running a cue.
);
  // The export sets these, as it does the core's.
  localparam integer LANES = 16, A_BITS = 16, B_BITS = 16, FIELD_BITS = 7;
  localparam integer ADDRESS_BITS = 4, DATA_BITS = 32, INDEX_BITS = 1, LOAD_WORDS = 16;

  // Where the parts of a packet begin.
  localparam integer ROUNDS = 8, INDEX = 16, A = 48;
  localparam integer A_KNOWN = A + (A_BITS + 7) / 8 * 8, B = 2 * A_KNOWN - A;
  localparam integer B_KNOWN = B + (B_BITS + 7) / 8 * 8;
  localparam integer BEATS = (B_KNOWN + B_BITS + STREAM_BITS - 1) / STREAM_BITS;
  localparam integer WORD_BEATS = (DATA_BITS + STREAM_BITS - 1) / STREAM_BITS;
  localparam integer LOAD_BEATS = 1 + LOAD_WORDS * WORD_BEATS;
  localparam integer COUNT_BITS = $clog2((BEATS > LOAD_BEATS ? BEATS : LOAD_BEATS) + 1) + 1;
  // One register serves both ways. Beats enter at its top, and leave at its bottom.
  localparam integer SIZE = (BEATS > WORD_BEATS ? BEATS : WORD_BEATS) * STREAM_BITS;
  localparam integer CUE = SIZE - BEATS * STREAM_BITS, WORD = SIZE - WORD_BEATS * STREAM_BITS;
  reg [SIZE-1:0] packet;
  assign m_axis_tdata = m_axis_tvalid ? packet[STREAM_BITS-1:0] : 0;

  reg start, write;
  reg [ADDRESS_BITS-1:0] address;
  wire done, settled, match, unused_fields_valid;
  wire [7:0] rounds;
  wire [INDEX_BITS-1:0] index;
  wire [A_BITS-1:0] a, a_known;
  wire [B_BITS-1:0] b, b_known;
  wire [LANES*FIELD_BITS-1:0] unused_fields;
  robam #(.PRELOAD(PRELOAD), .WEIGHTS_FILE(WEIGHTS_FILE), .THRESHOLDS_FILE(THRESHOLDS_FILE)) core (
      .clk(aclk), .reset(!aresetn), .start(start),
      .from_b(packet[CUE]), .max_rounds(packet[CUE+ROUNDS+:8]),
      .cue_a(packet[CUE+A+:A_BITS]), .cue_a_known(packet[CUE+A_KNOWN+:A_BITS]),
      .cue_b(packet[CUE+B+:B_BITS]), .cue_b_known(packet[CUE+B_KNOWN+:B_BITS]),
      .done(done), .settled(settled), .rounds(rounds),
      .a(a), .a_known(a_known), .b(b), .b_known(b_known),
      .fields_valid(unused_fields_valid), .fields(unused_fields),
      .busy(busy), .match(match), .index(index),
      .write(write), .write_address(address), .write_data(packet[WORD+:DATA_BITS]));

  wire taking = s_axis_tvalid && s_axis_tready, giving = m_axis_tvalid && m_axis_tready;
  // A packet is taken, counted, judged, run if it is a cue, and answered, one after the other.
  reg waking, opening, counted, judged, running, answering;
  reg loading, right_length, recalled, refused;
  reg [COUNT_BITS-1:0] beats;      // Its top bit sticks, so that a long packet cannot wrap round.
  reg [WORD_BEATS-1:0] word_beat;  // A single 1, which moves up with each beat of a word.
  reg whole_model;
  initial whole_model = PRELOAD != 0;
  wire runs = right_length && !loading && whole_model;

  always @(posedge aclk) begin
    if (taking || giving) begin
      packet <= packet >> STREAM_BITS;
      packet[SIZE-1-:STREAM_BITS] <= s_axis_tdata;
      if (!beats[COUNT_BITS-1]) beats <= beats + 1'b1;
    end
    if (taking) begin
      opening <= 0;
      s_axis_tready <= !s_axis_tlast;
      if (opening) loading <= s_axis_tdata[1];
      word_beat <= opening || word_beat[WORD_BEATS-1] ? 1 : word_beat << 1;
    end
    write <= taking && !opening && loading && word_beat[WORD_BEATS-1];
    if (write) {whole_model, address} <= {1'b0, address + 1'b1};

    counted <= taking && s_axis_tlast;
    judged <= counted;
    right_length <= beats == (loading ? LOAD_BEATS[COUNT_BITS-1:0] : BEATS[COUNT_BITS-1:0]);
    start <= judged && runs;
    if (judged) {recalled, refused} <= {runs, !runs && !(loading && right_length)};
    if (judged && loading && right_length) whole_model <= 1;
    running <= start || running && !done;
    answering <= judged && !runs || running && done;

    if (answering) begin
      packet <= 0;
      packet[2:0] <= {refused, recalled && match, recalled && settled};
      if (recalled) begin
        {packet[INDEX+:INDEX_BITS], packet[ROUNDS+:8]} <= {index, rounds};
        {packet[A_KNOWN+:A_BITS], packet[A+:A_BITS]} <= {a_known, a};
        {packet[B_KNOWN+:B_BITS], packet[B+:B_BITS]} <= {b_known, b};
      end
      {m_axis_tvalid, m_axis_tlast} <= {1'b1, BEATS == 1};
      beats <= 2;
    end
    if (giving) {m_axis_tvalid, m_axis_tlast} <= {!m_axis_tlast, beats == BEATS[COUNT_BITS-1:0]};

    waking <= giving && m_axis_tlast || !aresetn;
    if (waking) begin
      {s_axis_tready, opening} <= 2'b11;
      {beats, address} <= 0;
    end
    if (!aresetn) begin
      {s_axis_tready, m_axis_tvalid, m_axis_tlast} <= 0;
      {counted, judged, start, running, answering, write} <= 0;
      if (PRELOAD == 0) whole_model <= 0;
    end
  end
endmodule

`default_nettype wire
