# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Debian roots in a directory, made from the sources that this machine's apt has.
#
# Whatever is mounted in a root lives in a mount namespace that ends with the
# command, so a root is only ever plain files, and removing it reaches no others.

as_root() {
	if ((EUID)); then
		sudo "$@"
	else
		"$@"
	fi
}

isolated() {
	as_root unshare --mount --propagation private --pid --kill-child --mount-proc "$@"
}

# Debian's own entries in apt's configuration, as the lines of a sources.list.
debian_sources() {
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --format 'deb $(REPO_URI) $(CODENAME) main' \
		'Origin: Debian' 'Component: main' 'Created-By: Packages' | sort -u | grep . || {
		echo "apt knows no Debian source; run apt-get update" >&2
		return 1
	}
}

# make_root DIRECTORY PACKAGE...: the least that Debian installs, and these.
make_root() {
	local root=$1 sources suite mirror proxy=${http_proxy-}

	sources=$(debian_sources)
	suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	mirror=$(awk -v suite="$suite" '$3 == suite { print $2; exit }' <<<"$sources")
	eval "$(apt-config shell proxy Acquire::http::Proxy)"

	as_root mkdir -p "$root/etc/dpkg/dpkg.cfg.d"
	as_root tee "$root/etc/dpkg/dpkg.cfg.d/unsafe-io" <<<force-unsafe-io >/dev/null
	isolated env ${proxy:+"http_proxy=$proxy"} debootstrap --variant=minbase \
		"$suite" "$root" "${mirror:?apt has no source for $suite}"

	as_root tee "$root/etc/apt/sources.list" <<<"$sources" >/dev/null
	apt-config dump | sed -nE '/^Acquire::(Check-|https?::Proxy|Languages:: )/p' |
		as_root tee "$root/etc/apt/apt.conf.d/50host" >/dev/null
	# No package may start a service.
	as_root install -m 755 /bin/false "$root/usr/sbin/policy-rc.d"
	in_root "$root" apt-get -q update
	in_root "$root" apt-get -qy install --no-install-recommends "${@:2}"
	in_root "$root" apt-get clean
}

# in_root DIRECTORY COMMAND...: with none of this machine's files, processes or hardware.
in_root() {
	as_root cp -L --remove-destination /etc/resolv.conf /etc/hosts "$1/etc"
	# shellcheck disable=SC2016 # the inner shell expands these
	isolated bash -ec '
		cd "$1"
		shift
		mount --bind . .
		cd "$PWD"
		mount -t proc proc proc
		mount -t sysfs -o ro sysfs sys
		mount -t tmpfs -o mode=755 tmpfs run
		mount -t tmpfs -o mode=755 tmpfs dev
		cp -a /dev/{null,zero,full,random,urandom,tty,fd,stdin,stdout,stderr} dev
		mkdir -m 1777 dev/shm dev/pts
		mount -t devpts -o ptmxmode=666 devpts dev/pts
		ln -s pts/ptmx dev
		# As process 1, this shell stays to reap orphans.
		chroot . env -i HOME=/root LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
			PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin "$@"
		exit' in_root "$(realpath "$1")" "${@:2}"
}

remove_root() {
	as_root rm -rf --one-file-system -- "$1"
}
