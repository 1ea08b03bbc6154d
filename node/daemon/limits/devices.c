/* On v2 a group asks a BPF program. Ours is a list of comparisons, so it needs no compiler. */
#include "node/daemon/limits/devices.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/buffer.h"
#include "node/daemon/limits/hierarchy.h"

enum { VERDICT = BPF_REG_0, CONTEXT = BPF_REG_1, TYPE, MAJOR, MINOR };

int devices_deny_v1(const char *group, const struct denied_device *devices, size_t count)
{
	int result = 0;

	for (size_t i = 0; i < count && result == 0; i++)
		result = hierarchy_put(group, "devices.deny", "%c %u:%u rwm",
				       devices[i].is_block ? 'b' : 'c', devices[i].major,
				       devices[i].minor);
	return result;
}

static void emit(struct buffer *program, struct bpf_insn instruction)
{
	buffer_append(program, &instruction, sizeof(instruction));
}

static void emit_load(struct buffer *program, int target, short offset)
{
	emit(program, (struct bpf_insn){BPF_LDX | BPF_MEM | BPF_W, target, CONTEXT, offset, 0});
}

static void emit_skip_unless(struct buffer *program, int source, uint32_t value, short skipped)
{
	emit(program, (struct bpf_insn){BPF_JMP | BPF_JNE | BPF_K, source, 0, skipped, (int)value});
}

static void emit_verdict(struct buffer *program, bool allowed)
{
	emit(program, (struct bpf_insn){BPF_ALU64 | BPF_MOV | BPF_K, VERDICT, 0, 0, allowed});
	emit(program, (struct bpf_insn){.code = BPF_JMP | BPF_EXIT});
}

static void write_program(struct buffer *program, const struct denied_device *devices, size_t count)
{
	emit_load(program, TYPE, offsetof(struct bpf_cgroup_dev_ctx, access_type));
	emit(program, (struct bpf_insn){BPF_ALU | BPF_AND | BPF_K, TYPE, 0, 0, 0xffff});
	emit_load(program, MAJOR, offsetof(struct bpf_cgroup_dev_ctx, major));
	emit_load(program, MINOR, offsetof(struct bpf_cgroup_dev_ctx, minor));
	for (size_t i = 0; i < count; i++) {
		emit_skip_unless(program, TYPE,
				 devices[i].is_block ? BPF_DEVCG_DEV_BLOCK : BPF_DEVCG_DEV_CHAR, 4);
		emit_skip_unless(program, MAJOR, devices[i].major, 3);
		emit_skip_unless(program, MINOR, devices[i].minor, 2);
		emit_verdict(program, false);
	}
	emit_verdict(program, true);
}

int devices_deny_v2(const char *group, const struct denied_device *devices, size_t count)
{
	AUTO_BUFFER struct buffer code = {0};
	AUTO_CLOSE int directory = open(group, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	static const union bpf_attr nothing; /* the kernel wants every unused byte zero */
	union bpf_attr load = nothing, attach = nothing;

	if (directory < 0)
		return -errno;
	write_program(&code, devices, count);
	load.prog_type = BPF_PROG_TYPE_CGROUP_DEVICE;
	load.insn_cnt = buffer_size(&code) / sizeof(struct bpf_insn);
	load.insns = (uintptr_t)buffer_data(&code);
	load.license = (uintptr_t) "MIT";
	AUTO_CLOSE int program = (int)syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));

	if (program < 0)
		return -errno;
	attach.target_fd = directory;
	attach.attach_bpf_fd = program;
	attach.attach_type = BPF_CGROUP_DEVICE;
	attach.attach_flags = BPF_F_ALLOW_MULTI;
	return syscall(SYS_bpf, BPF_PROG_ATTACH, &attach, sizeof(attach)) < 0 ? -errno : 0;
}
