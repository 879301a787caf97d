// Unwinds through a tiny binary for each architecture, whose only content is its .eh_frame.
// tests/e2e/perf-data.test.js does so with what the compiler writes.
#include <dwarf.h>
#include <elf.h>

#include "formats/perf_data/header.h"
#include "support/perf_recording.h"

#define BYTES(...) \
  ((Text){(const char *)(uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})

// Where the binary is loaded, and the stack pointer. Function N starts at offset N * 0x100.
enum { BASE = 0x70000, STACK = 0x9000, FUNCTION_SIZE = 0x100 };

typedef struct {
  bool is_signal_frame;
  Text instructions;  // NO_TEXT if the function has no rules
} Function;

static Text with_length(Text body) {
  uint32_t length = (uint32_t)body.size;
  return JOINED(KEY_OF(length), body);
}

// Each function has its own CIE. Offsets of registers count in words, downwards.
static Text eh_frame(uint16_t machine, const Function *functions, size_t count) {
  Text all = TEXT("");
  uint8_t return_address = machine == EM_X86_64 ? 16 : 30;
  for (size_t i = 0; i < count; i++) {
    if (!functions[i].instructions.data) continue;
    Text cie =
        with_length(JOINED(TEXT("\0\0\0\0\1zR"), text_of(functions[i].is_signal_frame ? "S" : ""),
                           BYTES(0, 1, 0x78, return_address, 1, DW_EH_PE_udata8)));
    uint32_t distance = (uint32_t)(cie.size + sizeof distance);
    all = JOINED(all, cie,
                 with_length(JOINED(KEY_OF(distance), WORDS(i * FUNCTION_SIZE, FUNCTION_SIZE),
                                    BYTES(0), functions[i].instructions)));
  }
  return JOINED(all, BYTES(0, 0, 0, 0));
}

static void add_binary(uint16_t machine, const Function *functions, size_t count) {
  const Text names = TEXT("\0.shstrtab\0.text\0.eh_frame\0\0\0\0\0\0");
  Text rules = eh_frame(machine, functions, count);
  size_t code_size = count * FUNCTION_SIZE;
  Elf64_Shdr sections[4];
  size_t rules_offset = code_size + sizeof sections + names.size;
  sections[0] = (Elf64_Shdr){0};
  sections[1] =
      (Elf64_Shdr){1, SHT_STRTAB, .sh_offset = code_size + sizeof sections, .sh_size = names.size};
  sections[2] = (Elf64_Shdr){11, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, .sh_size = code_size};
  sections[3] =
      (Elf64_Shdr){17, SHT_PROGBITS, SHF_ALLOC, rules_offset, rules_offset, .sh_size = rules.size};
  Elf64_Phdr segment = {PT_LOAD, PF_R | PF_X, .p_filesz = code_size, .p_memsz = code_size};
  Elf64_Ehdr header = {{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                       ET_DYN,
                       machine,
                       EV_CURRENT,
                       .e_phoff = sizeof header,
                       .e_shoff = code_size,
                       .e_ehsize = sizeof header,
                       .e_phentsize = sizeof segment,
                       .e_phnum = 1,
                       .e_shentsize = sizeof *sections,
                       .e_shnum = COUNT_OF(sections),
                       .e_shstrndx = 1};
  Buffer *code = new_buffer();
  buffer_add(code, JOINED(KEY_OF(header), KEY_OF(segment)));
  buffer_zero_extend(code, code_size);
  add_symbol_file("a", JOINED(buffer_text(code), KEY_OF(sections), names, rules));
}

static Recording start_recording(const char *arch, uint64_t fields, uint64_t registers) {
  Recording recording = new_recording(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | fields);
  recording.events[0].sample_regs_user = registers;
  recording.features[FEATURE_ARCH] = sized_string(arch);
  put_mapping(&recording, (Moment){7, 7, 0}, BASE, 0x1000, 0, "/a");
  return recording;
}

// The copy of the stack is followed by a word that the kernel did not fill.
static void put_copy(Recording *recording, Text registers, Text stack) {
  put_sample(recording, (Moment){7, 7, 1}, 1, BASE + 0x999,
             JOINED(WORDS(0, PERF_SAMPLE_REGS_ABI_64), registers, WORDS(stack.size + WORD), stack,
                    WORDS(BASE + 0x110, stack.size)));
}

static void check(const Recording *recording, const char *stacks, const char *warnings) {
  check_reader_case_on(as_file(recording), &(ReaderCase){NULL, "samples", stacks, warnings});
}

// DWARF's numbers.
enum { RBP = 6, RSP = 7, RIP = 16, X29 = 29, X30 = 30, SP = 31 };

static Recording start_on_x86_64(const char *arch) {
  const Function functions[] = {
      [1] = {false, BYTES(DW_CFA_def_cfa, RSP, 8, DW_CFA_undefined, RIP)},
      // A frame pointer.
      [2] = {false, BYTES(DW_CFA_def_cfa, RBP, 16, DW_CFA_offset + RIP, 1, DW_CFA_offset + RBP, 2)},
      // An epilogue, after it has popped the frame pointer.
      [3] = {false, BYTES(DW_CFA_def_cfa, RSP, 8, DW_CFA_offset + RIP, 1, DW_CFA_offset + RBP, 2)},
      // A signal's trampoline, which finds both the stack pointer and the address on the stack.
      [4] = {true, BYTES(DW_CFA_def_cfa_expression, 3, DW_OP_breg7, 0, DW_OP_deref,
                         DW_CFA_expression, RIP, 2, DW_OP_breg7, 8)},
      // A PLT, whose entries push a word at their offset 11.
      [5] = {false, BYTES(DW_CFA_def_cfa_expression, 11, DW_OP_breg7, 8, DW_OP_breg16, 0,
                          DW_OP_lit15, DW_OP_and, DW_OP_lit11, DW_OP_ge, DW_OP_lit3, DW_OP_shl,
                          DW_OP_plus, DW_CFA_offset + RIP, 1)},
      // Rules that lead nowhere.
      [6] = {false, BYTES(DW_CFA_def_cfa, RSP, 0, DW_CFA_same_value, RIP)},
      [7] = {false, NO_TEXT},
      // Rules that libdwfl must not get: a division that overflows, and a read of four bytes.
      [8] = {false,
             BYTES(DW_CFA_def_cfa, RSP, 8, DW_CFA_offset + RIP, 1, DW_CFA_val_expression, RBP, 7,
                   DW_OP_lit1, DW_OP_const1u, 63, DW_OP_shl, DW_OP_const1s, 0xff, DW_OP_div)},
      [9] = {false, BYTES(DW_CFA_def_cfa_expression, 4, DW_OP_breg7, 0, DW_OP_deref_size, 4,
                          DW_CFA_offset + RIP, 1)},
  };
  add_binary(EM_X86_64, functions, COUNT_OF(functions));
  // perf's order is bp, sp, ip.
  return start_recording(arch, PERF_SAMPLE_STACK_USER, 7 << 6);
}

START_TEST(unwinds_x86_64) {
  Recording recording = start_on_x86_64("x86_64");
  put_copy(&recording, WORDS(STACK + 16, STACK, BASE + 0x310),
           WORDS(BASE + 0x300, 9, 9, BASE + 0x110));
  put_copy(&recording, WORDS(9, STACK, BASE + 0x50a), WORDS(BASE + 0x111, BASE + 0x112));
  put_copy(&recording, WORDS(9, STACK, BASE + 0x50b), WORDS(BASE + 0x111, BASE + 0x112));
  put_copy(&recording, WORDS(STACK + 8, STACK, BASE + 0x710), WORDS(9, 9, BASE + 0x113));
  put_copy(&recording, WORDS(9, STACK, BASE + 0x311),
           WORDS(BASE + 0x401, STACK + 32, BASE + 0x300, 9, BASE + 0x114));
  check(&recording,
        "a+0x110;a+0x300;a+0x310 1, a+0x111;a+0x50a 1, a+0x112;a+0x50b 1, a+0x113;a+0x710 1, "
        "a+0x114;a+0x300;a+0x401;a+0x311 1",
        NULL);
}
END_TEST

START_TEST(warns_where_unwinding_stops) {
  Recording recording = start_on_x86_64("x86_64");
  put_copy(&recording, WORDS(STACK + 8, STACK, BASE + 0x310), WORDS(BASE + 0x210, 9));
  put_copy(&recording, WORDS(9, STACK, BASE + 0x311), WORDS(0x1234));
  put_copy(&recording, WORDS(9, STACK, BASE + 0x610), WORDS(9));
  put_copy(&recording, WORDS(9, STACK, 0x1234), WORDS(9));
  check(&recording, "[unknown] 1, a+0x210;a+0x310 1, a+0x311 1, a+0x610 1", "cut_stack");
  ck_assert_str_eq(rows(import(as_file(&recording)), "SELECT count FROM warnings"), "[4]");
}
END_TEST

START_TEST(stops_at_unsafe_rules) {
  Recording recording = start_on_x86_64("x86_64");
  put_copy(&recording, WORDS(9, STACK, BASE + 0x810), WORDS(BASE + 0x110));
  put_copy(&recording, WORDS(9, STACK, BASE + 0x910), WORDS(STACK + 16, BASE + 0x110));
  check(&recording, "a+0x810 1, a+0x910 1", "cut_stack");
}
END_TEST

START_TEST(ends_at_a_return_address_of_zero) {
  Recording recording = start_on_x86_64("x86_64");
  put_copy(&recording, WORDS(9, STACK, BASE + 0x500), WORDS(BASE + 0x501, 0));
  check(&recording, "a+0x501;a+0x500 1", NULL);
}
END_TEST

START_TEST(unwinds_a_binary_wherever_it_is_mapped) {
  Recording recording = start_on_x86_64("x86_64");
  enum { OTHER = 2 * BASE };
  put_mapping(&recording, (Moment){7, 7, 0}, OTHER, 0x1000, 0, "/a");
  put_copy(&recording, WORDS(9, STACK, OTHER + 0x310), WORDS(BASE + 0x320, OTHER + 0x110));
  check(&recording, "a+0x110;a+0x320;a+0x310 1", NULL);
}
END_TEST

START_TEST(keeps_only_the_leaf_of_another_architecture) {
  Recording recording = start_on_x86_64("riscv64");
  put_copy(&recording, WORDS(9, STACK, BASE + 0x310), WORDS(BASE + 0x110));
  check(&recording, "a+0x999 1", "cut_stack");
}
END_TEST

static Recording start_on_arm64(uint64_t fields, uint64_t registers) {
  const Function functions[] = {
      [1] = {false, BYTES(DW_CFA_def_cfa, SP, 0, DW_CFA_undefined, X30)},
      // A frame record with a signed return address.
      [2] = {false, BYTES(DW_CFA_AARCH64_negate_ra_state, DW_CFA_def_cfa, SP, 32,
                          DW_CFA_offset + X29, 4, DW_CFA_offset + X30, 3)},
      // A leaf, which leaves its return address in the link register.
      [3] = {false, BYTES(DW_CFA_def_cfa, SP, 0)},
  };
  add_binary(EM_AARCH64, functions, COUNT_OF(functions));
  return start_recording("aarch64", fields, registers);
}

START_TEST(unwinds_arm64) {
  // perf's order is x29, the link register, sp, pc.
  Recording recording = start_on_arm64(PERF_SAMPLE_STACK_USER, 15ULL << 29);
  put_copy(&recording, WORDS(9, BASE + 0x210, STACK, BASE + 0x310),
           WORDS(9, BASE + 0x220, 9, 9, 9, 0x2aULL << 48 | (BASE + 0x110)));
  check(&recording, "a+0x110;a+0x220;a+0x210;a+0x310 1", NULL);
}
END_TEST

START_TEST(finds_the_caller_of_a_leaf_on_arm64) {
  Recording recording = start_on_arm64(0, 1ULL << X30);
  for (uint64_t leaf = BASE + 0x210; leaf <= BASE + 0x310; leaf += FUNCTION_SIZE) {
    put_sample(&recording, (Moment){7, 7, 1}, 1, leaf,
               WORDS(3, (uint64_t)PERF_CONTEXT_USER, leaf, BASE + 0x110, PERF_SAMPLE_REGS_ABI_64,
                     BASE + 0x220));
  }
  check(&recording, "a+0x110;a+0x210 1, a+0x110;a+0x220;a+0x310 1", NULL);
}
END_TEST

TEST_FILE(unwinding) {
  tcase_add_test(tests, unwinds_x86_64);
  tcase_add_test(tests, warns_where_unwinding_stops);
  tcase_add_test(tests, stops_at_unsafe_rules);
  tcase_add_test(tests, ends_at_a_return_address_of_zero);
  tcase_add_test(tests, unwinds_a_binary_wherever_it_is_mapped);
  tcase_add_test(tests, keeps_only_the_leaf_of_another_architecture);
  tcase_add_test(tests, unwinds_arm64);
  tcase_add_test(tests, finds_the_caller_of_a_leaf_on_arm64);
}
