// Cuts a run short at each of its clocks, by start, reset or write, and then recalls pair 1 of a
// 17x13 detector, which is A and B. A second core has its write port left open.
module interrupted_core;
  parameter A = 0, B = 0;
  localparam CLOCKS = 2 * (3 * (2 + 1) + 2 * 13);  // Two passes, as the guide counts them.
  reg clk = 0, reset = 1, start = 0, write = 0, from_b;
  wire busy, done, match, plain_done;
  wire [1:0] index;
  wire [12:0] b, plain_b;
  wire [16:0] a_known = {17{!from_b}};
  wire [12:0] b_known = {13{from_b}};

  // The address lies past the last word, so the write changes nothing.
  robam core (
      .clk(clk), .reset(reset), .start(start), .from_b(from_b), .max_rounds(8'd9),
      .cue_a(A[16:0]), .cue_a_known(a_known), .cue_b(B[12:0]), .cue_b_known(b_known), .b(b),
      .busy(busy), .done(done), .match(match), .index(index),
      .write(write), .write_address(4'hf), .write_data(16'd0));
  robam plain (
      .clk(clk), .reset(reset), .start(start), .from_b(from_b), .max_rounds(8'd9),
      .cue_a(A[16:0]), .cue_a_known(a_known), .cue_b(B[12:0]), .cue_b_known(b_known),
      .b(plain_b), .done(plain_done));

  task tick;
    begin
      #1 clk = 1;
      #1 {clk, reset, start, write} = 0;
    end
  endtask

  initial begin
    tick;
    for (integer cut = 0; cut < 3 * CLOCKS; cut++) begin
      {start, from_b} = 2'b11;
      repeat (1 + cut / 3) tick;
      if (cut % 3 > 0) begin
        {write, reset} = cut % 3;
        repeat (1 + cut % 2 * 20) tick;
        if ({busy, done} !== 0) $fatal(1, "cut %0d: the run goes on", cut);
      end
      {start, from_b} = 2'b10;
      repeat (1 + CLOCKS) tick;
      if ({done, match, index, b, plain_done, plain_b} !== {4'b1101, B[12:0], 1'b1, B[12:0]})
        $fatal(1, "cut %0d: the next answer is wrong", cut);
    end
    $display("PASS");
  end
endmodule
