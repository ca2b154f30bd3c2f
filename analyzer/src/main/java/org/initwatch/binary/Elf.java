package org.initwatch.binary;

/** Places and sizes in the structures of 64-bit ELF, under the names that the ABI gives them. */
final class Elf {
  static final long MAGIC = 0x464c457f;
  static final int EI_CLASS = 4;
  static final int ELFCLASS64 = 2;
  static final int E_MACHINE = 18;
  static final int E_PHOFF = 32;
  static final int E_SHOFF = 40;
  static final int E_PHNUM = 56;
  static final int E_SHNUM = 60;
  static final int E_SHSTRNDX = 62;

  static final int PHDR_BYTES = 56;
  static final int P_FLAGS = 4;
  static final int P_OFFSET = 8;
  static final int P_VADDR = 16;
  static final int P_FILESZ = 32;
  static final int P_MEMSZ = 40;
  static final int PF_X = 1;
  static final int PF_W = 2;

  static final int SHDR_BYTES = 64;
  static final int SH_TYPE = 4;
  static final int SH_ADDR = 16;
  static final int SH_OFFSET = 24;
  static final int SH_SIZE = 32;
  static final int SH_LINK = 40;

  static final int SYM_BYTES = 24;
  static final int ST_INFO = 4;
  static final int ST_SHNDX = 6;
  static final int ST_VALUE = 8;
  static final int ST_SIZE = 16;
  static final int STT_MASK = 15;
  static final int STT_TLS = 6;

  static final int DYN_BYTES = 16;
  static final int D_VAL = 8;

  static final int RELA_BYTES = 24;
  static final int R_SYM = 12;

  static final int NHDR_BYTES = 12;
  static final int N_DESCSZ = 4;
  static final int N_TYPE = 8;
  static final int NT_GNU_BUILD_ID = 3;

  static final int HASH_NCHAIN = 4;
  static final int GNU_HASH_SYMOFFSET = 4;
  static final int GNU_HASH_BLOOM_SIZE = 8;
  static final int GNU_HASH_BLOOM = 16;

  private Elf() {}
}
