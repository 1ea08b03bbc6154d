#!/bin/bash
# In a guest: boots systemd in namespaces of its own, and follows docs/admin-guide.md there.
#   packages.sh PACKAGE_DIRECTORY MPI_PROGRAM
set -euo pipefail
export PATH=/usr/sbin:/usr/bin DPKG_FORCE=security-mac,downgrade,unsafe-io

if [[ -z ${UNDER_SYSTEMD-} ]]; then
	mkdir /sys/fs/cgroup/machine
	echo guest >/etc/hostname
	printf '[Unit]\nWants=systemd-journald.service\n' >/etc/systemd/system/bare.target
	# The guest has its files and devices already.
	printf '[Unit]\nDescription=Nothing\n' >/etc/systemd/system/sysinit.target
	rm -f /var/lib/man-db/auto-update # indexing the manual takes minutes here
	rm -f /usr/sbin/policy-rc.d /etc/munge/munge.key /{etc,lib}/systemd/system/sysinit.target.wants/*
	# No process but systemd's may be in its group, or that could not hand on its controllers.
	unshare --pid --fork --mount-proc sh -c 'echo 0 >/sys/fs/cgroup/machine/cgroup.procs
		exec unshare --cgroup sh -c "umount /sys/fs/cgroup
			mount -t cgroup2 none /sys/fs/cgroup
			container=test exec /lib/systemd/systemd --unit=bare.target"' &>/tmp/boot.log &
	until [[ -S /run/systemd/private ]]; do sleep 0.2; done
	UNDER_SYSTEMD=1 exec nsenter --target "$(pgrep -ox systemd)" --pid --mount --cgroup --wd=/tmp "$0" "$@"
fi
mkdir /sys/fs/cgroup/test.scope
echo 0 >/sys/fs/cgroup/test.scope/cgroup.procs
trap 'tail -n 20 /tmp/log /var/log/yhrm/* >&2; journalctl -n 30 >&2' ERR

await() {
	timeout 120 sh -c "until $1; do sleep 0.3; done"
}

{
	dpkg --purge --force-depends slurm-client slurmctld slurmd
	dpkg --install "$1"/*.deb
	yhctld --init
	sed -i 's/RealMemory=[0-9]*/RealMemory=1000/' /etc/slurm/slurm.conf
	systemctl restart munge
	systemctl enable --now yhctld yhd
} &>/tmp/log
echo '== units'
systemctl is-active slurmctld slurmd yhd-jobs
echo '== check'
yhd --check
echo '== mpi'
runuser -u nobody -- srun -n2 "$2"
echo '== cgroup'
srun cat /proc/self/cgroup
echo '== memory'
job=$(sbatch --parsable --mem=30 --wrap 'tail /dev/zero')
yhwait -Q "$job" || squeue -h -t all -j "$job" -o %T

job=$(sbatch --parsable --wrap 'srun sh -c "touch begun; until [ -e go ]; do sleep 1; done"')
await '[ -e begun ]'
/etc/init.d/slurm restart
dpkg --install "$1"/yhrm-node*.deb &>/tmp/log
echo '== after restarts'
squeue -h -j "$job" -o %T
touch go
yhwait "$job"
squeue -h -t all -j "$job" -o %T

logrotate --force /etc/logrotate.d/yhrm
yhcontrol reconfigure
echo '== rotated'
find /var/log/yhrm -name '*.log' -size +0 -printf '%f\n' | sort

echo OPTIONS=--conf-server=guest >/etc/default/yhd
systemctl restart yhd
echo '== without files'
srun printenv SLURM_CONF
echo '== perl'
perl -MYHRM -le 'print $_->{NodeName} for YHRM::nodes()'

dpkg --purge yhrm-{slurm-names,dev,accounting,node,controller,client} &>/tmp/log
echo '== removed'
pgrep -l '^yh(d|ctld)$' || true
