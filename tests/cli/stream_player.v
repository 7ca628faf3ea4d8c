// Sends the beats of beats.mem, each with tlast above it, and prints each answer's beats on a line.
// Both sides stall at random, and neither waits for the other.
module stream_player;
  parameter WIDTH = 8, BEATS = 1, PACKETS = 1, PRELOAD = 1;
  reg [WIDTH:0] beats[0:BEATS-1];
  reg clk = 0, resetn = 0, s_valid = 0, m_ready = 0, stalled = 0;
  wire s_ready, m_valid, m_last;
  wire [WIDTH-1:0] m_data;
  reg [WIDTH+1:0] offered;
  integer sent = 0, answered = 0;

  robam_axis #(.STREAM_BITS(WIDTH), .PRELOAD(PRELOAD)) wrapper (
      .aclk(clk), .aresetn(resetn), .s_axis_tdata(beats[sent][WIDTH-1:0]),
      .s_axis_tlast(beats[sent][WIDTH]), .s_axis_tvalid(s_valid), .s_axis_tready(s_ready),
      .m_axis_tdata(m_data), .m_axis_tlast(m_last), .m_axis_tvalid(m_valid),
      .m_axis_tready(m_ready));

  initial begin
    $readmemh("beats.mem", beats);
    repeat (200000) #1 clk = !clk;
    $fatal(1, "an answer is missing");
  end

  always @(posedge clk) begin
    resetn <= 1;
    if (s_valid && s_ready) sent <= sent + 1;
    if (!s_valid || s_ready) s_valid <= sent + s_valid < BEATS && $random % 3 != 0;
    m_ready <= $random;
    if (stalled && offered !== {m_valid, m_last, m_data}) $fatal(1, "a stalled beat changed");
    {stalled, offered} <= {resetn && m_valid && !m_ready, m_valid, m_last, m_data};
    if (m_valid && m_ready) begin
      $write("%h%s", m_data, m_last ? "\n" : " ");
      answered += m_last;
      if (answered == PACKETS) $finish(0);
    end
  end
endmodule
