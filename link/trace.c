// Preloaded into the agent, this notes which of its functions run. It puts a breakpoint on each, and takes that away at
// the first call. For x86_64.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BREAKPOINT = 0xcc, PAGE = 4096, LARGEST_PROGRAM = 64 << 20 };

static unsigned char *program, *original;
static int called;

static int find_program(struct dl_phdr_info *first, size_t size, void *unused) {
  program = (unsigned char *)first->dlpi_addr;
  return 1;
}

static void on_breakpoint(int signal, siginfo_t *info, void *context) {
  greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  unsigned long address = (unsigned char *)--*next - program;
  program[address] = original[address];
  char line[18];
  write(called, line, snprintf(line, sizeof line, "%016lx\n", address));
}

__attribute__((constructor)) static void set_breakpoints(void) {
  // The agent starts itself anew under this name.
  if (strcmp(program_invocation_name, "kubelet") != 0) return;
  dl_iterate_phdr(find_program, NULL);
  original = calloc(LARGEST_PROGRAM, 1);
  called = open("/var/lib/called", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  FILE *functions = fopen("/var/lib/functions", "re");
  for (unsigned long address; fscanf(functions, "%lx", &address) == 1;) {
    mprotect(program + address / PAGE * PAGE, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    original[address] = program[address];
    program[address] = BREAKPOINT;
  }
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_breakpoint, .sa_flags = SA_SIGINFO | SA_NODEFER}, NULL);
}
