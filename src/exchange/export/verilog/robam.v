// A bidirectional associative memory, in Verilog-2005. `robam export --format verilog` sets the
// parameters for one model.
//
// Give a cue and raise `start` for one clock. The core takes the signs of the fields on the far
// side, then on the cue's side, and so on. A field of zero leaves its bit as it was, known or not.
// When a pass other than the first changes nothing, `done` and `settled` rise together. If
// `max_rounds` rounds of two passes are used up, one more pass looks whether the state would stand,
// without changing it.
//
// The weights are one memory, with one clocked read port. A line holds the weights of one row unit,
// and LANES of them are used in each clock, in one of two ways:
//
//   spread   Row units to columns. Each lane sums the field of one column, down the rows.
//   gather   Columns to row units. The lanes' sum, along the line, is the field of one row unit.
//
// In a matrix the row units are side A and the columns side B, so a pass is a spread from A or a
// gather from B. With hidden units those are the rows, and both sides are columns, so a pass is a
// gather and then a spread. Either step takes rows * ceil(columns / LANES) + 3 clocks.
`default_nettype none

module robam #(
    // Weights added in each clock, from 1 up. More lanes take more area and fewer clocks.
    parameter LANES = 16,

    // The rest describe the model.
    parameter A_BITS = 16,
    parameter B_BITS = 16,
    parameter HIDDEN = 0,       // Step units between the sides; 0 for a matrix.
    parameter TIED = 1,         // If 0, the matrix has other weights for the way from B.
    parameter WEIGHT_BITS = 2,  // Two's complement; a single bit is 1 for +1 and 0 for -1.
    parameter FIELD_BITS = 6,   // Two's complement, and so wide that no cue can overflow it.
    parameter THRESHOLDS = 0,   // Whether there are any.
    parameter HALVES = 0,       // If 1, fields and thresholds count in halves of a weight of 1.
    parameter WEIGHTS_FILE = "weights.mem",
    parameter THRESHOLDS_FILE = "thresholds.mem"
) (
    input wire clk,
    input wire reset,  // Synchronous.

    // Read on the clock at which `start` is high. A bit is 1 for +1 and 0 for -1, and counts only
    // where it is known. For a cue on one side, give the other side no known bits.
    input wire start,
    input wire from_b,            // Which side the first pass reads.
    input wire [7:0] max_rounds,  // At least 1.
    input wire [A_BITS-1:0] cue_a,
    input wire [A_BITS-1:0] cue_a_known,
    input wire [B_BITS-1:0] cue_b,
    input wire [B_BITS-1:0] cue_b_known,

    // These hold from the rise of `done` to the next `start`. An unknown bit is 0.
    output reg done,
    output reg settled,
    output reg [7:0] rounds,  // The last round that changed a bit, and at least 1.
    output wire [A_BITS-1:0] a,
    output wire [A_BITS-1:0] a_known,
    output wire [B_BITS-1:0] b,
    output wire [B_BITS-1:0] b_known,

    // For testing, each field as it is finished, less its threshold. A spread gives one in each
    // lane, and a gather one in lane 0. They come in the order of their units.
    output reg fields_valid,
    output wire [LANES*FIELD_BITS-1:0] fields
);
  localparam NETWORK = HIDDEN > 0;
  localparam ROWS = NETWORK ? HIDDEN : A_BITS;
  localparam A_BLOCKS = (A_BITS + LANES - 1) / LANES;
  localparam B_BLOCKS = (B_BITS + LANES - 1) / LANES;
  localparam BLOCKS = NETWORK && A_BLOCKS > B_BLOCKS ? A_BLOCKS : B_BLOCKS;
  localparam ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;
  localparam BLOCK_BITS = BLOCKS > 1 ? $clog2(BLOCKS) : 1;
  localparam WORD_BITS = LANES * WEIGHT_BITS;
  // A line has the weights to side B in its low bits. Above them are a network's weights to side A,
  // or an untied matrix's weights from B.
  localparam LOW_BITS = B_BITS * WEIGHT_BITS;
  localparam LINE_BITS = LOW_BITS + (NETWORK ? A_BITS * WEIGHT_BITS : TIED ? 0 : LOW_BITS);
  // The thresholds of the units that a cue from A meets first, then those that one from B does.
  localparam THRESHOLDS_FROM_A = NETWORK ? HIDDEN : B_BITS;

  reg [LINE_BITS-1:0] weights[0:ROWS-1];
  reg [FIELD_BITS-1:0] thresholds[0:THRESHOLDS_FROM_A+ROWS-1];
  initial $readmemh(WEIGHTS_FILE, weights);
  generate
    if (THRESHOLDS) begin : load_thresholds
      initial $readmemh(THRESHOLDS_FILE, thresholds);
    end
  endgenerate

  // The state, padded to whole blocks with bits that stay unknown.
  reg [A_BLOCKS*LANES-1:0] a_state, a_state_known;
  reg [B_BLOCKS*LANES-1:0] b_state, b_state_known;
  reg [ROWS-1:0] hidden;
  assign a = a_state[A_BITS-1:0];
  assign a_known = a_state_known[A_BITS-1:0];
  assign b = b_state[B_BITS-1:0];
  assign b_known = b_state_known[B_BITS-1:0];

  // The step that is under way.
  reg backward;     // The pass reads side B.
  reg second_step;  // Of a network's pass.
  wire gather = NETWORK ? !second_step : backward;
  wire columns_are_a = NETWORK && gather != backward;
  wire [BLOCK_BITS-1:0] last_block = columns_are_a ? A_BLOCKS - 1 : B_BLOCKS - 1;
  wire [LANES-1:0] lanes_of_last_block =
      {LANES{1'b1}} >> (columns_are_a ? A_BLOCKS * LANES - A_BITS : B_BLOCKS * LANES - B_BITS);

  // Stage 0 counts through the weights, and reads their line.
  reg reading;
  reg [ROW_BITS-1:0] row0;
  reg [BLOCK_BITS-1:0] block0;
  wire at_last_row = row0 == ROWS - 1;
  wire at_last_block = block0 == last_block;

  reg adding, first1, last1, final1;
  reg [ROW_BITS-1:0] row1;
  reg [BLOCK_BITS-1:0] block1;
  reg [LINE_BITS-1:0] line;
  always @(posedge clk) begin
    line <= weights[row0];
    row1 <= row0;
    block1 <= block0;
    first1 <= gather ? block0 == 0 : row0 == 0;
    last1 <= gather ? at_last_block : at_last_row;
    final1 <= at_last_row && at_last_block;
  end

  // Stage 1 adds one word of them to the fields.
  wire upper = NETWORK ? columns_are_a : !TIED && backward;
  wire [BLOCKS*WORD_BITS-1:0] words = upper ? line >> LOW_BITS : line[LOW_BITS-1:0];
  wire [WORD_BITS-1:0] word = words[block1*WORD_BITS+:WORD_BITS];
  wire [LANES-1:0] inputs =
      !gather ? {LANES{NETWORK || a_state[row1]}} :
      columns_are_a ? a_state[block1*LANES+:LANES] : b_state[block1*LANES+:LANES];
  wire [LANES-1:0] inputs_known =
      !gather ? {LANES{NETWORK ? hidden[row1] : a_state_known[row1]}} :
      columns_are_a ? a_state_known[block1*LANES+:LANES] : b_state_known[block1*LANES+:LANES];

  reg final2;
  reg [ROW_BITS-1:0] row2;
  reg [BLOCK_BITS-1:0] block2;
  always @(posedge clk) begin
    row2 <= row1;
    block2 <= block1;
    final2 <= final1;
  end

  // A tree of adders, in which node n sums nodes 2 n and 2 n + 1. Its leaves are the lanes' votes.
  wire signed [WEIGHT_BITS+$clog2(LANES):0] votes[1:2*LANES-1];
  wire [LANES-1:0] zero, negative;
  genvar n;
  generate
    for (n = 1; n < LANES; n = n + 1) begin : tree
      assign votes[n] = votes[2*n] + votes[2*n+1];
    end
    for (n = 0; n < LANES; n = n + 1) begin : lane
      wire signed [WEIGHT_BITS-1:0] code = word[n*WEIGHT_BITS+:WEIGHT_BITS];
      wire signed [WEIGHT_BITS:0] weight = WEIGHT_BITS > 1 ? code : code[0] ? 1 : -1;
      wire signed [WEIGHT_BITS:0] vote = !inputs_known[n] ? 0 : inputs[n] ? weight : -weight;
      assign votes[LANES+n] = vote;

      wire gathers = n == 0 && gather;
      wire signed [FIELD_BITS-1:0] threshold =
          !THRESHOLDS ? 0 :
          gathers ? thresholds[(backward ? THRESHOLDS_FROM_A : 0)+row1] :
          NETWORK ? 0 : thresholds[block1*LANES+n];
      reg signed [FIELD_BITS-1:0] field;
      always @(posedge clk) begin
        if (adding && (n == 0 || !gather))
          field <= (first1 ? -threshold : field) + ((gathers ? votes[1] : vote) <<< HALVES);
      end
      // Held at zero in between, so that the logic after it rests.
      wire [FIELD_BITS-1:0] finished = fields_valid && (n == 0 || !gather) ? field : 0;
      assign fields[n*FIELD_BITS+:FIELD_BITS] = finished;
      assign zero[n] = finished == 0;
      assign negative[n] = finished[FIELD_BITS-1];
    end
  endgenerate

  // Stage 2 takes the signs of the finished fields.
  wire [LANES-1:0] in_use = gather ? 1 : block2 == last_block ? lanes_of_last_block : {LANES{1'b1}};
  wire [LANES-1:0] decided = in_use & ~zero;
  wire [LANES-1:0] positive = decided & ~negative;
  wire to_a_bit = !NETWORK && gather;
  wire [LANES-1:0] old_bits =
      to_a_bit ? a_state[row2] :
      columns_are_a ? a_state[block2*LANES+:LANES] : b_state[block2*LANES+:LANES];
  wire [LANES-1:0] old_known =
      to_a_bit ? a_state_known[row2] :
      columns_are_a ? a_state_known[block2*LANES+:LANES] : b_state_known[block2*LANES+:LANES];
  wire [LANES-1:0] new_bits = positive | old_bits & ~decided;
  wire [LANES-1:0] new_known = old_known | decided;

  reg [8:0] pass;  // Those finished.
  reg [7:0] round_limit;
  reg changed;     // By this pass.
  reg step_over;
  wire only_looking = pass[8:1] == round_limit;

  always @(posedge clk) begin
    adding <= reading;
    fields_valid <= adding && last1;
    step_over <= fields_valid && final2;

    if (reading) begin
      if (gather || at_last_row) block0 <= at_last_block ? 0 : block0 + 1'b1;
      if (!gather || at_last_block) row0 <= at_last_row ? 0 : row0 + 1'b1;
      if (at_last_row && at_last_block) reading <= 0;
    end

    if (fields_valid && NETWORK && gather) begin
      hidden[row2] <= positive[0];
    end else if (fields_valid) begin
      if (new_bits != old_bits || new_known != old_known) changed <= 1;
      if (!only_looking && to_a_bit) begin
        a_state[row2] <= new_bits[0];
        a_state_known[row2] <= new_known[0];
      end else if (!only_looking && columns_are_a) begin
        a_state[block2*LANES+:LANES] <= new_bits;
        a_state_known[block2*LANES+:LANES] <= new_known;
      end else if (!only_looking) begin
        b_state[block2*LANES+:LANES] <= new_bits;
        b_state_known[block2*LANES+:LANES] <= new_known;
      end
    end

    if (step_over && NETWORK && gather) begin
      second_step <= 1;
      reading <= 1;
    end else if (step_over && (only_looking || !changed && pass != 0)) begin
      // The other side was computed from this one, so if this one stands, both do.
      done <= 1;
      settled <= !changed;
    end else if (step_over) begin
      if (changed) rounds <= pass[8:1] + 1'b1;
      pass <= pass + 1'b1;
      backward <= !backward;
      {second_step, changed} <= 0;
      reading <= 1;
    end

    if (start) begin
      a_state <= cue_a & cue_a_known;
      a_state_known <= cue_a_known;
      b_state <= cue_b & cue_b_known;
      b_state_known <= cue_b_known;
      backward <= from_b;
      round_limit <= max_rounds;
      rounds <= 1;
      {row0, block0, pass, second_step, changed} <= 0;
    end
    if (start || reset) begin
      reading <= !reset;
      {adding, fields_valid, step_over, done, settled} <= 0;
    end
  end
endmodule

`default_nettype wire
