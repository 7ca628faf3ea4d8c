// Runs the core on cues that robam itself has recalled. For each it checks the fields of the first
// step, the final state of both sides, the rounds, whether it settled, and the clocks taken.
//
//   iverilog -g2012 -o sim robam.v robam_tb.v && vvp sim
//
// It prints PASS, or FAIL with a status of 1. Add -Probam_tb.LANES=N to try another size of core.
module robam_tb;
  parameter LANES = 16;
  parameter A_BITS = 16;
  parameter B_BITS = 16;
  parameter HIDDEN = 0;
  parameter FIELD_BITS = 6;
  parameter VECTORS = 1;
  parameter FIELDS = 1;

  localparam WIDEST = A_BITS > B_BITS ? A_BITS : B_BITS;
  localparam A_BLOCKS = (A_BITS + LANES - 1) / LANES;
  localparam B_BLOCKS = (B_BITS + LANES - 1) / LANES;
  localparam CLOCKS_OF_A_PASS =
      HIDDEN > 0 ? HIDDEN * (A_BLOCKS + B_BLOCKS) + 6 : A_BITS * B_BLOCKS + 3;

  // The words of a vector, in their order in vectors.mem.
  localparam FROM_B = 0, MAX_ROUNDS = 1, CUE = 2, CUE_KNOWN = 3, SETTLED = 4, ROUNDS = 5;
  localparam PASSES = 6, A = 7, A_KNOWN = 8, B = 9, B_KNOWN = 10, WORDS = 11;
  reg [WIDEST+8:0] vectors[0:VECTORS*WORDS-1];
  // Those of each vector's first step. They are wide enough whatever the core's own width.
  reg signed [63:0] expected_fields[0:FIELDS-1];

  reg clk = 0, reset = 1, start = 0, from_b;
  reg [7:0] max_rounds;
  reg [WIDEST-1:0] cue, cue_known;
  wire done, settled, fields_valid;
  wire [7:0] rounds;
  wire [A_BITS-1:0] a, a_known;
  wire [B_BITS-1:0] b, b_known;
  wire [LANES*FIELD_BITS-1:0] fields;

  robam #(.LANES(LANES)) core (
      .clk(clk), .reset(reset), .start(start), .from_b(from_b), .max_rounds(max_rounds),
      .cue_a(cue[A_BITS-1:0]), .cue_a_known(from_b ? {A_BITS{1'b0}} : cue_known[A_BITS-1:0]),
      .cue_b(cue[B_BITS-1:0]), .cue_b_known(from_b ? cue_known[B_BITS-1:0] : {B_BITS{1'b0}}),
      .done(done), .settled(settled), .rounds(rounds),
      .a(a), .a_known(a_known), .b(b), .b_known(b_known),
      .fields_valid(fields_valid), .fields(fields));

  integer vector, clocks, expected_clocks, lane, fields_left, next_field = 0;
  reg signed [FIELD_BITS-1:0] field;

  function [WIDEST+8:0] word(input integer index);
    word = vectors[vector*WORDS+index];
  endfunction

  task tick;
    begin
      #1 clk = 1;
      #1 clk = 0;
    end
  endtask

  // A file that is missing or cut short leaves unknown values, which must not pass for equal.
  task check(input [8*24:1] what, input [WIDEST+63:0] got, input [WIDEST+63:0] expected);
    if (got !== expected || ^expected === 1'bx) begin
      $display("FAIL: vector %0d, %0s: got %0h, expected %0h", vector, what, got, expected);
      $fatal(1);
    end
  endtask

  // Checks the fields that the core shows, until those of the first step have all been seen.
  task check_fields;
    for (lane = 0; lane < (HIDDEN > 0 || from_b ? 1 : LANES) && fields_left > 0; lane++) begin
      field = fields[lane*FIELD_BITS+:FIELD_BITS];
      check("field", field, expected_fields[next_field]);
      next_field++;
      fields_left--;
    end
  endtask

  initial begin
    $readmemh("vectors.mem", vectors);
    $readmemh("fields.mem", expected_fields);
    tick;
    reset = 0;
    for (vector = 0; vector < VECTORS; vector++) begin
      from_b = word(FROM_B);
      max_rounds = word(MAX_ROUNDS);
      cue_known = word(CUE_KNOWN);
      // The value of an unknown bit must not matter.
      cue = word(CUE) | (vector % 2 ? ~cue_known : 0);
      fields_left = HIDDEN > 0 ? HIDDEN : from_b ? A_BITS : B_BITS;
      expected_clocks = word(PASSES) * CLOCKS_OF_A_PASS;
      start = 1;
      tick;
      start = 0;
      for (clocks = 0; !done && clocks <= expected_clocks; clocks++) begin
        tick;
        if (fields_valid) check_fields;
      end
      check("clocks", clocks, expected_clocks);
      check("fields not shown", fields_left, 0);
      repeat (vector % 5) tick;  // The results hold, and a new cue needs no pause.
      check("done", done, 1);
      check("settled", settled, word(SETTLED));
      check("rounds", rounds, word(ROUNDS));
      check("a", a, word(A));
      check("a_known", a_known, word(A_KNOWN));
      check("b", b, word(B));
      check("b_known", b_known, word(B_KNOWN));
    end
    $display("PASS: %0d vectors, %0d clocks a round", VECTORS, 2 * CLOCKS_OF_A_PASS);
    $finish(0);
  end
endmodule
