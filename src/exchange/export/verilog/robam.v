// A bidirectional associative memory, in Verilog-2005. `robam export --format verilog` sets the
// parameters for one shape of model.
//
// Give a cue and raise `start` for one clock. The core takes the signs of the fields on the far
// side, then on the cue's side, and so on. A field of zero leaves its bit as it was, known or not.
// When a pass other than the first changes nothing, `done` and `settled` rise together. If
// `max_rounds` rounds of two passes are used up, one more pass looks whether the state would stand,
// without changing it.
//
// A word of the memory holds the weights from one row unit to a block of LANES columns. One word is
// used in each clock, in one of two ways:
//
//   spread   Row units to columns. Each lane sums the field of one column, down the rows.
//   gather   Columns to row units. The lanes' sum, along the row, is the field of one row unit.
//
// In a matrix the row units are side A and the columns side B, so a pass is a spread from A or a
// gather from B. With hidden units those are the rows, and both sides are columns, so a pass is a
// gather and then a spread.
`default_nettype none

module robam #(
    // If 1, the memories start with the model in these files. If 0, they must be written first.
    parameter PRELOAD = 1,
    parameter WEIGHTS_FILE = "weights.mem",  // With several banks, the start of their names.
    parameter THRESHOLDS_FILE = "thresholds.mem",

    // The rest fix the layout of the words, so only the export sets them.
    parameter LANES = 16,
    parameter A_BITS = 16,
    parameter B_BITS = 16,
    parameter HIDDEN = 0,       // Step units between the sides; 0 for a matrix.
    parameter TIED = 1,         // If 0, the matrix has other weights for the way from B.
    parameter WEIGHT_BITS = 2,  // Two's complement; a single bit is 1 for +1 and 0 for -1.
    parameter FIELD_BITS = 7,   // Two's complement, and so wide that no weights can overflow it.
    parameter THRESHOLDS = 0,   // Whether there are any.
    parameter HALVES = 0,       // If 1, fields and thresholds count in halves of a weight of 1.
    parameter WORDS = 16,       // Of weights. The thresholds have the addresses after them.
    parameter BANK_WORDS = 16384,  // A power of two. Some tools limit the size of one variable.
    parameter ADDRESS_BITS = 4,
    parameter DATA_BITS = 32,
    parameter INDEX_BITS = 1
) (
    input wire clk,
    input wire reset,  // Synchronous. It clears every output, and leaves the memories as they are.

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
    output wire [LANES*FIELD_BITS-1:0] fields,

    output reg busy,                    // From `start` to `done`.
    output reg match,                   // With `done`: whether any hidden unit came on,
    output reg [INDEX_BITS-1:0] index,  // and the first that did, or else 0.

    // Writes one word of load.mem in each clock. That abandons any run, and `done` stays low.
    input wire write,
    input wire [ADDRESS_BITS-1:0] write_address,
    input wire [DATA_BITS-1:0] write_data
);
  localparam NETWORK = HIDDEN > 0;
  localparam LANES_OF_THE_FILES = 16;
  localparam integer ROWS = NETWORK ? HIDDEN : A_BITS;
  localparam integer B_BLOCKS = (B_BITS + LANES - 1) / LANES;
  localparam integer WORD_BITS = LANES * WEIGHT_BITS;
  // A row has the weights to side B first. After them are a network's weights to side A, or an
  // untied matrix's weights from B.
  localparam integer ROW_WORDS = WORDS / ROWS;
  localparam integer LAST_ROW = WORDS - ROW_WORDS;
  localparam integer BANKS = (WORDS + BANK_WORDS - 1) / BANK_WORDS;
  // The thresholds are those of the units that a cue from A meets first, then those from B.
  localparam integer UNITS_FROM_A = NETWORK ? HIDDEN : B_BITS;
  localparam integer UNITS = UNITS_FROM_A + ROWS;
  // Before a matrix spreads to a block, its thresholds are shifted into the lanes, one in a clock.
  localparam LEAD_IN = THRESHOLDS != 0 && !NETWORK;
  // A word passes through these stages, of one clock each:
  //   0 counters, 1 address, 2 banks, 3 word and inputs, 4 votes, one for each level of the tree
  //   of adders up to SUMMED, and then the fields, their signs, and the state.
  // A spread skips the tree. A signal's number or index is its stage.
  localparam integer SUMMED = 4 + $clog2(LANES);
  localparam integer LEAVES = 1 << $clog2(LANES);

  genvar n;
  generate
    if (LANES != LANES_OF_THE_FILES) begin : wrong_lanes
      to_change_LANES_export_again_with_the_option_lanes stop ();
    end
  endgenerate

  // The step that is under way.
  reg beginning;     // Its first clock.
  reg backward;      // The pass reads side B.
  reg second_step;   // Of a network's pass.
  reg only_looking;  // The rounds are used up.
  wire gather = NETWORK ? !second_step : backward;
  wire upper = NETWORK ? gather != backward : TIED == 0 && backward;
  wire abandon = reset || start || write;

  // Stage 0 counts through the words: a gather along each row, and a spread down each block.
  reg reading, at_last_block;
  reg [LANES-1:0] lead_in;  // A 1 for each threshold that is still to be shifted in.
  reg [ADDRESS_BITS-1:0] row, block;
  wire [ADDRESS_BITS-1:0] first_block = upper ? B_BLOCKS[ADDRESS_BITS-1:0] : 0;
  wire [ADDRESS_BITS-1:0] last_block =
      upper ? ROW_WORDS[ADDRESS_BITS-1:0] - 1'b1 : B_BLOCKS[ADDRESS_BITS-1:0] - 1'b1;
  wire at_last_row = row == LAST_ROW[ADDRESS_BITS-1:0];
  wire leading0 = LEAD_IN && reading && lead_in[0];
  wire adding0 = reading && !leading0;
  wire last0 = adding0 && (gather ? at_last_block : at_last_row);
  wire ending0 = adding0 && at_last_row && at_last_block;

  reg [4:1] leading;
  reg [SUMMED:1] adding;
  reg [SUMMED:1] last;      // The word finishes a field,
  reg [SUMMED+3:1] ending;  // or the step.
  always @(posedge clk) begin
    lead_in <= beginning || last0 ? {LANES{!gather}} : lead_in >> 1;
    if (beginning || adding0 && (!gather || at_last_block))
      row <= beginning || at_last_row ? 0 : row + ROW_WORDS[ADDRESS_BITS-1:0];
    if (beginning || adding0 && (gather || at_last_row)) begin
      block <= beginning || at_last_block ? first_block : block + 1'b1;
      at_last_block <= beginning || at_last_block ? first_block == last_block
                                                  : block == last_block - 1'b1;
    end
    reading <= beginning || reading && !ending0;
    leading <= {leading[3:1], leading0};
    adding <= {adding[SUMMED-1:1], adding0};
    last <= {last[SUMMED-1:1], last0};
    ending <= {ending[SUMMED+2:1], ending0};
    if (abandon) {reading, leading, adding, last, ending} <= 0;
  end

  // Stages 1 to 3 read the word. Each bank has one port, which a write takes over.
  reg writing;
  reg [ADDRESS_BITS-1:0] address;
  reg [DATA_BITS-1:0] data;
  always @(posedge clk) begin
    data <= write_data;
    if (write) {writing, address} <= {{1'b0, write_address} < WORDS[ADDRESS_BITS:0], write_address};
    else {writing, address} <= {1'b0, row + block};
  end

  wire [BANKS*WORD_BITS-1:0] words2;  // Zero but for the bank that was read.
  generate
    for (n = 0; n < BANKS; n = n + 1) begin : bank
      localparam integer NUMBER = n;
      localparam integer SIZE = n < BANKS - 1 ? BANK_WORDS : WORDS - n * BANK_WORDS;
      localparam integer BITS = SIZE > 1 ? $clog2(SIZE) : 1;
      localparam integer HUNDREDS = 48 + n / 100, TENS = 48 + n / 10 % 10, ONES = 48 + n % 10;
      wire chosen = address >> $clog2(BANK_WORDS) == NUMBER[ADDRESS_BITS-1:0];
      reg [WORD_BITS-1:0] weights[0:SIZE-1];
      reg [WORD_BITS-1:0] word2;
      reg chosen2;
      always @(posedge clk) begin
        if (chosen && writing) weights[address[BITS-1:0]] <= data[WORD_BITS-1:0];
        if (chosen && !writing) word2 <= weights[address[BITS-1:0]];
        chosen2 <= chosen;
      end
      assign words2[n*WORD_BITS+:WORD_BITS] = chosen2 ? word2 : 0;
      if (PRELOAD != 0 && BANKS == 1) begin : one_file
        initial $readmemh(WEIGHTS_FILE, weights);
      end
      if (PRELOAD != 0 && BANKS > 1) begin : numbered_file
        initial $readmemh({WEIGHTS_FILE, HUNDREDS[7:0], TENS[7:0], ONES[7:0], ".mem"}, weights);
      end
    end
  endgenerate

  reg [WORD_BITS-1:0] word2, word3;
  integer k;
  always @* begin
    word2 = 0;
    for (k = 0; k < BANKS; k = k + 1) word2 = word2 | words2[k*WORD_BITS+:WORD_BITS];
  end

  // What a field starts from: minus its threshold, at stage SUMMED of a gather or 4 of a lead-in.
  wire [FIELD_BITS-1:0] bias;
  generate
    if (THRESHOLDS != 0) begin : biased
      localparam integer BITS = $clog2(UNITS), END = WORDS + UNITS;
      reg [FIELD_BITS-1:0] thresholds[0:UNITS-1];
      reg [FIELD_BITS-1:0] threshold, negated;
      reg [BITS-1:0] unit;
      reg writing_one;
      always @(posedge clk) begin
        if (writing_one) thresholds[unit] <= data[FIELD_BITS-1:0];
        else threshold <= thresholds[unit];
        negated <= -threshold;
        writing_one <= 0;
        if (write) begin
          unit <= write_address[BITS-1:0] - WORDS[BITS-1:0];
          writing_one <= write_address >= WORDS[ADDRESS_BITS-1:0] &&
                         {1'b0, write_address} < END[ADDRESS_BITS:0];
        end else if (beginning) unit <= backward ? UNITS_FROM_A[BITS-1:0] : 0;
        else if (gather ? last[SUMMED-2] : leading[2]) unit <= unit + 1'b1;
      end
      assign bias = negated;
      if (PRELOAD != 0) begin : one_file
        initial $readmemh(THRESHOLDS_FILE, thresholds);
      end
    end else begin : unbiased
      assign bias = 0;
    end
  endgenerate

  // The state of each side is a ring, padded to whole blocks with bits that stay unknown. It turns
  // past a head, where it is read or changed, so no multiplexer grows with the pattern.
  reg [LANES-1:0] decided, positive;  // The signs of the fields that are just finished.
  wire [A_BITS+B_BITS-1:0] cues = {cue_b, cue_a}, cues_known = {cue_b_known, cue_a_known};
  generate
    for (n = 0; n < 2; n = n + 1) begin : side
      localparam integer BITS = n == 0 ? A_BITS : B_BITS;
      localparam integer STEP = n == 0 && !NETWORK ? 1 : LANES;
      localparam integer SIZE = (BITS + STEP - 1) / STEP * STEP;
      wire is_read = backward == (n == 1) && !second_step;
      wire is_written = backward == (n == 0) && (second_step || !NETWORK);
      reg turning, judging, changing, differed;
      reg [SIZE-1:0] value, known;
      wire [STEP-1:0] new_value = positive[STEP-1:0] | value[STEP-1:0] & ~decided[STEP-1:0];
      wire [STEP-1:0] new_known = known[STEP-1:0] | decided[STEP-1:0];
      always @(posedge clk) begin
        turning <= is_read && adding[1] || is_written && fields_valid;
        judging <= is_written && fields_valid;
        changing <= is_written && !only_looking;
        differed <= judging && (new_value != value[STEP-1:0] || new_known != known[STEP-1:0]);
        if (turning) begin
          value <= value >> STEP;
          known <= known >> STEP;
          value[SIZE-1-:STEP] <= changing ? new_value : value[STEP-1:0];
          known[SIZE-1-:STEP] <= changing ? new_known : known[STEP-1:0];
        end
        if (abandon) {turning, judging, differed} <= 0;
        if (start || reset) {value, known} <= 0;
        if (start && !reset) begin
          value[BITS-1:0] <= cues[n*A_BITS+:BITS] & cues_known[n*A_BITS+:BITS];
          known[BITS-1:0] <= cues_known[n*A_BITS+:BITS];
        end
      end
      wire [LANES-1:0] head = {(LANES / STEP) {value[STEP-1:0]}};
      wire [LANES-1:0] head_known = {(LANES / STEP) {known[STEP-1:0]}};
      wire [LANES-1:0] last_lanes = {LANES{1'b1}} >> SIZE - BITS;
    end
  endgenerate
  assign a = side[0].value[A_BITS-1:0], a_known = side[0].known[A_BITS-1:0];
  assign b = side[1].value[B_BITS-1:0], b_known = side[1].known[B_BITS-1:0];

  // A network's hidden units are a ring too. One that is on votes as +1, and one that is off not.
  localparam integer RING = NETWORK ? HIDDEN : 1;
  reg [RING-1:0] hidden;
  reg signed_unit;  // `positive` holds the sign of a hidden unit.
  reg [LANES-1:0] inputs3, known3;
  always @(posedge clk) begin
    signed_unit <= NETWORK && gather && fields_valid;
    if (signed_unit || second_step && adding[2]) begin
      hidden <= hidden >> 1;
      hidden[RING-1] <= second_step ? hidden[0] : positive[0];
    end
    if (beginning && !match) index <= 0;
    if (signed_unit && !match) {match, index} <= positive[0] ? {1'b1, index} : {1'b0, index + 1'b1};
    if (abandon) signed_unit <= 0;
    if (start || reset) {match, index} <= 0;

    word3 <= word2;
    inputs3 <= second_step ? {LANES{1'b1}} : backward ? side[1].head : side[0].head;
    known3 <= second_step ? {LANES{hidden[0]}} :
              backward ? side[1].head_known : side[0].head_known;
  end

  // A tree of adders, in which node n sums nodes 2 n and 2 n + 1. Its leaves are the lanes' votes.
  wire [FIELD_BITS-1:0] nodes[1:2*LEAVES-1];
  generate
    for (n = 1; n < 2 * LEAVES; n = n + 1) begin : node
      localparam integer NEEDED = WEIGHT_BITS + 2 + $clog2(LEAVES) - $clog2(n + 1);
      localparam integer BITS = NEEDED < FIELD_BITS ? NEEDED : FIELD_BITS;
      reg [BITS-1:0] sum;
      assign nodes[n] = {{(FIELD_BITS - BITS + 1) {sum[BITS-1]}}, sum[BITS-2:0]};
      if (n < LEAVES) begin : adder
        always @(posedge clk) if (gather) sum <= nodes[2*n][BITS-1:0] + nodes[2*n+1][BITS-1:0];
      end else if (n < LEAVES + LANES) begin : vote
        wire [WEIGHT_BITS-1:0] code = word3[(n-LEAVES)*WEIGHT_BITS+:WEIGHT_BITS];
        wire [BITS-1:0] weight = WEIGHT_BITS > 1 ? {code[WEIGHT_BITS-1], code} : code[0] ? 1 : -1;
        always @(posedge clk) sum <= !known3[n-LEAVES] ? 0 : inputs3[n-LEAVES] ? weight : -weight;
      end else begin : padding
        always @(posedge clk) sum <= 0;
      end
    end
  endgenerate

  // The fields: a gather's is `total`, and a spread's are the lanes' own.
  reg [FIELD_BITS-1:0] total;
  reg fresh_total, fresh_lanes, gathered;
  reg [LANES-1:0] spread;  // The lanes that have just finished a field.
  wire [LANES-1:0] lanes_in_use =
      !ending[4] ? {LANES{1'b1}} : backward ? side[0].last_lanes : side[1].last_lanes;
  always @(posedge clk) begin
    if (gather) total <= (fresh_total ? bias : total) + (nodes[1] << HALVES);
    fresh_total <= !adding[SUMMED] || last[SUMMED];
    fresh_lanes <= !LEAD_IN && (!adding[4] || last[4]);
    gathered <= gather && last[SUMMED];
    spread <= !gather && last[4] ? lanes_in_use : 0;
    fields_valid <= gather ? last[SUMMED] : last[4];
    if (abandon) {gathered, spread, fields_valid} <= 0;
  end

  wire [FIELD_BITS-1:0] lanes[0:LANES];
  assign lanes[LANES] = bias;
  generate
    for (n = 0; n < LANES; n = n + 1) begin : lane
      reg [FIELD_BITS-1:0] field;
      wire [FIELD_BITS-1:0] vote = nodes[LEAVES+n] << HALVES;
      wire [FIELD_BITS-1:0] finished = spread[n] ? field : n == 0 && gathered ? total : 0;
      always @(posedge clk) begin
        if (!gather) field <= leading[4] ? lanes[n+1] : fresh_lanes ? vote : field + vote;
        decided[n] <= finished != 0;
        positive[n] <= finished != 0 && !finished[FIELD_BITS-1];
      end
      assign lanes[n] = field;
      assign fields[n*FIELD_BITS+:FIELD_BITS] = finished;
    end
  endgenerate

  reg [8:0] pass;  // Those finished.
  reg [7:0] round_limit;
  reg changed;     // By this pass.
  reg step_over;
  always @(posedge clk) begin
    beginning <= 0;
    step_over <= ending[SUMMED+3];
    only_looking <= pass[8:1] == round_limit;
    if (side[0].differed || side[1].differed) changed <= 1;
    if (step_over && NETWORK && gather) begin
      {beginning, second_step} <= 2'b11;
    end else if (step_over && (only_looking || !changed && pass != 0)) begin
      // The other side was computed from this one, so if this one stands, both do.
      {busy, done, settled} <= {2'b01, !changed};
    end else if (step_over) begin
      if (changed) rounds <= pass[8:1] + 1'b1;
      pass <= pass + 1'b1;
      {beginning, backward, second_step, changed} <= {1'b1, !backward, 2'b00};
    end

    if (abandon && busy) {beginning, step_over, busy, done} <= 0;
    if (start) begin
      {backward, round_limit, rounds} <= {from_b, max_rounds, 8'd1};
      {pass, second_step, changed, done, settled} <= 0;
      {beginning, busy} <= 2'b11;
    end
    if (reset) {beginning, step_over, busy, done, settled, rounds} <= 0;
  end
endmodule

`default_nettype wire
