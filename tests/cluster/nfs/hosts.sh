# shellcheck shell=bash
# Inside the virtual machine: the NFS server, and hosts a and b. Each has its own network namespace,
# and so its own NFS client and cache.
ip link set lo up && hostname a
ip netns add b && ip link add to-b type veth peer name to-a netns b
ip addr add 192.0.2.1/24 dev to-b && ip link set to-b up
ip -n b addr add 192.0.2.2/24 dev to-a && ip -n b link set to-a up && ip -n b link set lo up
printf '127.0.0.1 localhost\n192.0.2.1 a\n192.0.2.2 b\n' >/etc/hosts

(
  export LD_LIBRARY_PATH=/tools/usr/lib/x86_64-linux-gnu:/tools/lib/x86_64-linux-gnu
  PATH=$PATH:/tools/usr/sbin:/tools/sbin
  mount -t tmpfs export /export && mount -t nfsd nfsd /proc/fs/nfsd
  mkdir -p /run/rpcbind && touch /var/lib/nfs/{etab,rmtab} /etc/exports
  rpcbind -f &
  sleep 3
  exportfs -o rw,fsid=0,no_root_squash,insecure,no_subtree_check 192.0.2.0/24:/export
  rpc.mountd -p 20048 && rpc.nfsd -G 10 -L 10 4
) >/dev/null 2>&1

nsenter --net=/run/netns/b unshare -m -u sh -c 'hostname b; mount -t sysfs sys /sys; exec sleep infinity' &
on_b=(nsenter -t $! -n -m -u)
sleep 2
printf '#!/bin/sh\nshift\nexec %s sh -c "$*"\n' "${on_b[*]}" >/run/launch && chmod +x /run/launch

# mount_nfs VERSION: /data on both hosts, with default options. Version 3 has no lock service here.
mount_nfs() {
  local host enter
  for host in 1 2; do
    ((host == 1)) && enter=() || enter=("${on_b[@]}")
    "${enter[@]}" umount /data 2>/dev/null
    if [[ $1 == 3 ]]; then
      "${enter[@]}" mount -i -t nfs a:/export /data \
        -o vers=3,addr=192.0.2.1,proto=tcp,port=2049,mountport=20048,mountproto=tcp,nolock
    else
      "${enter[@]}" mount -i -t nfs4 a:/ /data -o "vers=$1,addr=192.0.2.1,clientaddr=192.0.2.$host"
    fi
  done
}

# on_both_hosts PROGRAM [ARGS...]: one rank on each.
on_both_hosts() {
  timeout 150 mpirun --allow-run-as-root --oversubscribe --bind-to none --host a,b -n 2 --wdir /data \
    --mca plm_rsh_agent /run/launch --mca pml ob1 --mca btl tcp,self --mca mpi_yield_when_idle 1 "$@"
}
