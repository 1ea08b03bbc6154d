"""Checkpoints with the real CRIU, which works in the guest. A counter goes on from its count."""

import pytest

from guest import PATIENT, run_in_guest
from harness import SANITIZED

pytestmark = PATIENT

# A counter notes each start in `starts`, and ends with 3 once there is a file `stop`.
STORY = r"""
mkdir -m 777 w; cd w; mkfifo -m 666 never
as() { setpriv --reuid=$1 --regid=nogroup --clear-groups "${@:2}"; }
me() { as nobody "$@"; }
await() { for _ in {1..300}; do eval "$1" && return; sleep 0.2; done; echo "no $1" >&2; exit 1; }
cat >count <<'END'
#!/bin/bash
echo $SLURM_PROCID >>starts
[[ -z $1 ]] || exec 7<"$1"
while [[ ! -e stop ]]; do echo $SLURM_PROCID $((++n)); sleep 0.3; done
exit 3
END
chmod +x count
last_job() { yhqueue -h -t all -o %i | sort -n | tail -1; }
attempt() { me yhcontrol checkpoint "$@" MaxWait=200; }
save() { attempt "$@" || exit; }

me touch data; chmod 600 data
me yhrun -N2 -w cn[0-1] ./count data >first 2>/dev/null &
await 'grep -q "^0 2" first && grep -q "^1 2" first'
echo '== vacate'; save vacate 1.0; wait; yhacct -nPX -o state -j 1 -u nobody
echo '== images'; stat -c '%n %U %a' 1.0/*
me yhrun -N2 -w cn[2-3] --restart-dir=1.0 ./count >second 2>errors & step=$!
await 'grep -q "^0 " second && grep -q "^1 " second'
echo '== again'; save create 2; ls 2.0
touch stop; wait $step; echo $?
echo '== twice'; me yhrun --restart-dir=2.0 true >/dev/null 2>errors; echo $?; rm stop
echo '== first'; cat first; echo '== second'; cat second; echo '== starts'; sort starts

echo '== theft'; cp -r 1.0 stolen; chmod -R a+rX stolen
as daemon yhrun --restart-dir=stolen true 2>&1
echo '== forgery'; printf x | dd of=stolen/task.0.ckpt bs=1 seek=5000 conv=notrunc status=none
me yhrun --restart-dir=stolen true 2>&1
echo '== swap'; chown root data; me yhrun --restart-dir=2.0 true 2>&1

me yhrun bash -c 'until [[ -e go ]]; do touch up; sleep 0.3; done; exec 7<>never; rm up
    until [[ -e stop ]]; do sleep 0.3; done' & step=$!
await '[[ -e up ]]'; job=$(last_job); save create $job; before=$(cksum $job.0/*)
touch go; await '[[ ! -e up ]]'
echo '== failure'; attempt vacate $job 2>&1; [[ $(cksum $job.0/*) = "$before" ]] && echo whole
touch stop; wait $step; echo $?; rm stop starts

printf '#!/bin/bash\necho before\nyhrun_cr ./count 2>/dev/null\necho after $?\n' >job.sh
job=$(me yhbatch --parsable -N1 -w cn0 -o out job.sh)
await 'grep -qs "^0 2" out'
echo '== batch'; save vacate $job; yhwait -Q $job; find $job -type f | sed "s/$job/J/g" | sort
lines=$(wc -l <out)
echo '== stranger'; as daemon yhcontrol checkpoint restart $job 2>&1
echo '== restart'; me yhcontrol checkpoint restart $job StickToNodes
await '(($(wc -l <out) > lines + 1))'; yhqueue -hs -o %i | sed "s/$job/J/"
touch stop; yhwait $job; echo $?; rm stop; cat starts; rm starts
echo '== out'; grep -v CANCELLED out

job=$(me yhbatch --parsable -N1 --checkpoint=0:05 -o automatic job.sh)
await "grep -q 'job $job has a new' ../c/ctl/log"
old=$(yhqueue -h -j $job -o %N); yhcontrol update NodeName=$old State=DOWN
await "[[ \$(yhqueue -h -j $job -o %T) = PENDING ]]"; yhcontrol update JobId=$job StartTime=now
await "[[ \$(yhqueue -hs -o %i) = $job.1 ]]"
echo '== moved'; [[ $(yhqueue -h -j $job -o %N) != "$old" ]] && echo elsewhere
touch stop; yhwait $job; rm stop; cat starts; tail -1 automatic

job=$(me yhbatch --parsable -p low -o victim job.sh)
await 'grep -qs "^0 2" victim'
echo '== preempted'; yhrun -Q -p high --exclusive true
yhacct -nPX -o state -j $job -u nobody; ls $job/script.ckpt | sed "s/$job/J/"
"""
LINES = (
    "KillWait=1",
    "MessageTimeout=60",
    "PreemptType=preempt/partition_prio",
    "PartitionName=low Nodes=cn3 PriorityTier=1 PreemptMode=CHECKPOINT",
    "PartitionName=high Nodes=cn3 PriorityTier=9",
)


@pytest.fixture(scope="module")
def told(programs):
    if SANITIZED:
        pytest.skip("CRIU cannot save the sanitizer's shadow memory, which yhrun_cr has")
    settings = [f"--set={line}" for line in LINES]
    command = "yhcluster", "run", "--dir=c", "--mem=400", *settings, "--", "bash", "-c", STORY
    return {name: text.splitlines() for name, text in run_in_guest(programs, *command).items()}


def counts(lines, rank):
    return [int(line.split()[1]) for line in lines if line.startswith(f"{rank} ")]


def assert_goes_on(before, after):
    """What was counted between the dump and the end is counted again."""
    assert 2 < after[0] <= before[-1] + 1
    assert after == list(range(after[0], after[0] + len(after)))


def test_a_step_is_vacated_and_goes_on_from_its_count_on_other_nodes(told):
    assert told["vacate"][0].startswith(("CANCELLED", "FAILED"))
    assert told["images"] == [f"1.0/task.{rank}.ckpt nobody 400" for rank in (0, 1)]
    assert told["starts"] == ["0", "1"]
    for rank in 0, 1:
        assert_goes_on(counts(told["first"], rank), counts(told["second"], rank))


def test_a_restored_step_can_be_saved_again_and_gives_its_exit_code(told):
    assert told["again"] == ["task.0.ckpt", "task.1.ckpt", "3"]
    assert told["twice"] == ["3"]


@pytest.mark.parametrize("case", ["theft", "forgery"])
def test_only_an_unaltered_image_of_the_same_user_is_restored(told, case):
    assert "did not write it for this user" in told[case][0]


def test_a_file_that_the_user_may_no_longer_read_is_not_reopened(told):
    assert "cannot restore" in told["swap"][0] and "/w/data" in told["swap"][0]


def test_a_failed_checkpoint_leaves_the_job_running_and_the_last_image_whole(told):
    assert "named pipe" in told["failure"][0]
    assert told["failure"][1:] == ["whole", "0"]


def test_a_batch_job_goes_on_within_its_script_and_its_step(told):
    assert told["batch"] == ["J/J.0/task.0.ckpt", "J/script.ckpt"]
    assert "permission denied" in told["stranger"][0]
    assert told["restart"] == ["J.1", "0", "0"]
    assert (told["out"].count("before"), told["out"][-1]) == (1, "after 3")
    assert counts(told["out"], 0).count(1) == 1


def test_a_job_with_an_interval_goes_on_elsewhere_after_its_node_fails(told):
    assert told["moved"] == ["elsewhere", "0", "after 3"]


def test_a_victim_of_preemption_is_saved_first(told):
    assert told["preempted"] == ["PREEMPTED", "J/script.ckpt"]
