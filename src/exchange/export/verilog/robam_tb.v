// Runs the core on cues that robam itself has recalled. For each it checks the fields of the first
// step, the clocks taken, and every result. It prints PASS, or FAIL with a status of 1.
//
//   iverilog -g2012 -o sim robam.v robam_tb.v && vvp sim
//
//   -Probam_tb.PRELOAD=0   starts with an empty memory, and writes load.mem to it
//   -Probam_tb.STREAM=8    goes through robam_axis.v at that width, with random stalls either side
//   vvp sim +then=FOLDER   goes on to load and test a model that was exported with --core
module robam_tb;
  parameter PRELOAD = 1;
  parameter STREAM = 0;

  // The export sets these, as it does the core's.
  localparam WEIGHTS_FILE = "weights.mem", THRESHOLDS_FILE = "thresholds.mem";
  localparam LANES = 16, A_BITS = 16, B_BITS = 16, HIDDEN = 0, FIELD_BITS = 7;
  localparam WORDS = 16, BANK_WORDS = 16384, LOAD_WORDS = 16;
  localparam ADDRESS_BITS = 4, DATA_BITS = 32, INDEX_BITS = 1;
  localparam CLOCKS_FROM_A = 29, CLOCKS_FROM_B = 29;  // Of a pass.

  localparam A_SPACE = (A_BITS + 7) / 8 * 8, B_SPACE = (B_BITS + 7) / 8 * 8;
  localparam PACKET_BITS = 48 + 2 * (A_SPACE + B_SPACE);
  localparam WIDEST = 64 + PACKET_BITS + DATA_BITS + STREAM, BEAT = STREAM > 0 ? STREAM : 8;

  reg clk = 0, reset = 1, start = 0, write = 0, from_b;
  reg [7:0] max_rounds;
  reg [A_SPACE-1:0] cue_a, cue_a_known;
  reg [B_SPACE-1:0] cue_b, cue_b_known;
  reg [ADDRESS_BITS-1:0] write_address;
  reg [DATA_BITS-1:0] write_data;
  wire busy, done, settled, match, fields_valid;
  wire [7:0] rounds;
  wire [INDEX_BITS-1:0] index;
  wire [A_BITS-1:0] a, a_known;
  wire [B_BITS-1:0] b, b_known;
  wire [LANES*FIELD_BITS-1:0] fields;

  reg [BEAT-1:0] s_data;
  reg s_last, s_valid = 0, m_ready = 0;
  wire [BEAT-1:0] m_data;
  wire s_ready, m_last, m_valid;
  reg [WIDEST-1:0] answer;

  if (STREAM == 0) begin : bare
    robam #(.PRELOAD(PRELOAD)) core (
        .cue_a(cue_a[A_BITS-1:0]), .cue_a_known(cue_a_known[A_BITS-1:0]),
        .cue_b(cue_b[B_BITS-1:0]), .cue_b_known(cue_b_known[B_BITS-1:0]), .*);
  end else begin : streamed
    robam_axis #(.STREAM_BITS(STREAM), .PRELOAD(PRELOAD)) wrapper (
        .aclk(clk), .aresetn(!reset), .busy(busy),
        .s_axis_tdata(s_data), .s_axis_tlast(s_last), .s_axis_tvalid(s_valid),
        .s_axis_tready(s_ready), .m_axis_tdata(m_data), .m_axis_tlast(m_last),
        .m_axis_tvalid(m_valid), .m_axis_tready(m_ready));
    assign {index, rounds, match, settled} = {answer[16+:INDEX_BITS], answer[15:8], answer[1:0]};
    assign {a_known, a} = {answer[48+A_SPACE+:A_BITS], answer[48+:A_BITS]};
    assign {b_known, b} = {answer[48+2*A_SPACE+B_SPACE+:B_BITS], answer[48+2*A_SPACE+:B_BITS]};
  end

  integer vector = 0, vectors_run = 0;
  task check(input [8*24:1] what, input [WIDEST-1:0] got, input [WIDEST-1:0] expected);
    if (got !== expected || ^expected === 1'bx) begin
      $display("FAIL: vector %0d, %0s: got %0h, expected %0h", vector, what, got, expected);
      $fatal(1);
    end
  endtask

  task tick;
    begin
      #1 clk = 1;
      #1 clk = 0;
      // Only at first, because it is slow.
      if ($time < 2000) begin
        check("an output is X", 1'bx === ^(STREAM > 0 ? {busy, s_ready, m_data, m_last, m_valid} :
              {busy, done, settled, rounds, match, index, a, a_known, b, b_known, fields_valid,
               fields}), 0);
      end
    end
  endtask

  // Files of hexadecimal numbers, with lines of comment between them.
  localparam MODEL = 0, VECTORS = 1, FIELDS = 2;
  reg [8*1024:1] folder = ".", name, path, paths[0:2], comment;
  integer files[0:2];
  task open(input integer file, input [8*1024:1] file_name);
    begin
      $sformat(path, "%0s/%0s", folder, file_name);
      paths[file] = path;
      files[file] = $fopen(path, "r");
      if (files[file] == 0) begin
        $display("FAIL: cannot read %0s. Run the simulator in the export's folder", path);
        $fatal(1);
      end
    end
  endtask

  function [WIDEST-1:0] next(input integer file);
    reg [WIDEST-1:0] number;
    begin
      while ($fscanf(files[file], " %h", number) != 1) begin
        if ($fgets(comment, files[file]) == 0) begin
          $display("FAIL: %0s is cut short", paths[file]);
          $fatal(1);
        end
      end
      next = number;
    end
  endfunction

  // $readmemh only warns, and the core would then run on unknown weights.
  task require_file(input [8*1024:1] file_name, input integer words);
    begin
      open(MODEL, file_name);
      repeat (words) write_data = next(MODEL);
      $fclose(files[MODEL]);
    end
  endtask

  task send(input [WIDEST-1:0] value, input integer bits, input ends_packet);
    for (integer first = 0; first < bits; first += BEAT) begin
      while ($random % 3 == 0) tick;
      {s_valid, s_last, s_data} = {1'b1, ends_packet && first + BEAT >= bits, value[first+:BEAT]};
      for (integer waited = 0; !s_ready; waited++) begin
        if (waited > 2) check("s_axis_tready", s_ready, 1);
        tick;
      end
      tick;
      {s_valid, s_last, s_data} = {1'b0, {(BEAT + 1) {1'bx}}};
    end
  endtask

  task receive(input integer most_clocks);
    begin
      for (integer waited = 0; !m_valid; waited++) begin
        if (waited > most_clocks + 8) check("m_axis_tvalid", m_valid, 1);
        m_ready = $random;
        tick;
      end
      for (integer first = 0; first < PACKET_BITS; first += m_ready ? BEAT : 0) begin
        check("m_axis_tvalid, tlast", {m_valid, m_last}, {1'b1, first + BEAT >= PACKET_BITS});
        answer[first+:BEAT] = m_data;
        m_ready = $random;
        tick;
      end
      check("refused", answer[2], 0);
    end
  endtask

  task load;
    begin
      open(MODEL, "load.mem");
      if (STREAM > 0) send(2, 1, 0);
      for (integer word = 0; word < LOAD_WORDS; word++) begin
        write_data = next(MODEL);
        {write, write_address} = {1'b1, word[ADDRESS_BITS-1:0]};
        if (STREAM > 0) send(write_data, DATA_BITS, word == LOAD_WORDS - 1);
        else tick;
      end
      write = 0;
      if (STREAM > 0) receive(0);
    end
  endtask

  // Runs the bare core, and checks the fields that it shows until the first step's are all seen.
  task run(input integer expected_clocks);
    integer clocks, fields_left;
    reg signed [63:0] field;
    begin
      fields_left = HIDDEN > 0 ? HIDDEN : from_b ? A_BITS : B_BITS;
      start = 1;
      tick;
      start = 0;
      for (clocks = 0; !done && clocks <= expected_clocks; clocks++) begin
        if (!busy) check("busy", busy, 1);
        tick;
        for (integer lane = 0; fields_valid && fields_left > 0 &&
             lane < (HIDDEN > 0 || from_b ? 1 : LANES); lane++) begin
          field = $signed(fields[lane*FIELD_BITS+:FIELD_BITS]);
          check("field", $unsigned(field), next(FIELDS));
          fields_left--;
        end
      end
      check("clocks", clocks, expected_clocks);
      check("fields not shown", fields_left, 0);
      repeat (vector % 5) tick;  // The results hold, and a new cue needs no pause.
      check("busy, done", {busy, done}, 1);
    end
  endtask

  task run_vectors;
    integer count, passes, clocks;
    reg [WIDEST-1:0] cue, known;
    begin
      open(VECTORS, "vectors.mem");
      open(FIELDS, "fields.mem");
      count = next(VECTORS);
      for (vector = 0; vector < count; vector++) begin
        from_b = next(VECTORS);
        max_rounds = next(VECTORS);
        cue = next(VECTORS);
        known = next(VECTORS);
        if (vector % 2) cue |= ~known;  // The value of an unknown bit must not matter.
        {cue_a, cue_b} = {cue[A_SPACE-1:0], cue[B_SPACE-1:0]};
        cue_a_known = from_b ? 0 : known;
        cue_b_known = from_b ? known : 0;
        passes = next(VECTORS);
        clocks = passes / 2 * (CLOCKS_FROM_A + CLOCKS_FROM_B) +
                 passes % 2 * (from_b ? CLOCKS_FROM_B : CLOCKS_FROM_A);
        if (STREAM > 0) begin
          send({cue_b_known, cue_b, cue_a_known, cue_a, 32'd0, max_rounds, 7'd0, from_b},
               PACKET_BITS, 1);
          receive(clocks);
        end else run(clocks);
        check("settled", settled, next(VECTORS));
        check("rounds", rounds, next(VECTORS));
        check("match", match, next(VECTORS));
        check("index", index, next(VECTORS));
        check("a", a, next(VECTORS));
        check("a_known", a_known, next(VECTORS));
        check("b", b, next(VECTORS));
        check("b_known", b_known, next(VECTORS));
        vectors_run++;
      end
    end
  endtask

  initial begin
    for (integer first = 0; PRELOAD && first < WORDS; first += BANK_WORDS) begin
      if (WORDS <= BANK_WORDS) name = WEIGHTS_FILE;
      else $sformat(name, "%0s%03d.mem", WEIGHTS_FILE, first / BANK_WORDS);
      require_file(name, WORDS - first < BANK_WORDS ? WORDS - first : BANK_WORDS);
    end
    if (PRELOAD && LOAD_WORDS > WORDS) require_file(THRESHOLDS_FILE, LOAD_WORDS - WORDS);
    tick;
    reset = 0;
    if (!PRELOAD) load;
    run_vectors;
    if ($value$plusargs("then=%s", folder)) begin
      load;
      run_vectors;
    end
    $display("PASS: %0d vectors, %0d clocks a round", vectors_run, CLOCKS_FROM_A + CLOCKS_FROM_B);
    $finish(0);
  end
endmodule
