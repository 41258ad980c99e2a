# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)

name: rdmastat
protocol: genetlink
uapi-header: rdma/rdmastat.h

doc: Snapshots of all RDMA counters of a host, and their accounting by cgroup.

definitions:
  -
    name: max-filters
    type: const
    value: 256
  -
    name: scope
    type: enum
    doc: Whose counters a message holds.
    entries:
      -
        name: device
        doc: a device's own, which belong to none of its ports
      -
        name: port
        doc: a port's
      -
        name: unattributed
        doc: the part of a port's that was counted for no cgroup
      -
        name: cgroup
        doc: the part of a port's that a cgroup and its descendants caused
  -
    name: unit
    type: enum
    doc: What one step of a counter stands for.
    entries:
      -
        name: unstated
        doc: the driver does not say
      -
        name: events
        doc: something that happened
      -
        name: packets
        doc: a packet
      -
        name: bytes
        doc: a byte, never a word of four
      -
        name: ticks
        doc: a tick of the port's sampling clock
  -
    name: kind
    type: enum
    doc: How a counter moves during one generation of its device.
    entries:
      -
        name: total
        doc: it never falls
      -
        name: saturating
        doc: it never falls, but misses events while it is saturated
      -
        name: gauge
        doc: it is what the device says, and may fall

attribute-sets:
  -
    name: counter
    attributes:
      -
        name: pad
        type: pad
      -
        name: name
        doc: Unique within its message.
        type: string
      -
        name: unit
        type: u32
        enum: unit
      -
        name: kind
        type: u32
        enum: kind
      -
        name: value
        doc: Absent if its source has never been read.
        type: u64
  -
    name: source
    attributes:
      -
        name: pad
        type: pad
      -
        name: name
        doc: Names the kind of query that returns these counters.
        type: string
      -
        name: sample-time
        doc: |
          CLOCK_MONOTONIC, in nanoseconds, when the oldest query behind these
          values began. Absent if there has been no good one.
        type: u64
      -
        name: age
        doc: Nanoseconds from sample-time to the making of the message.
        type: u64
      -
        name: error
        doc: |
          A positive errno if the values are older than was asked for. They
          are then the last good ones.
        type: u32
      -
        name: counter
        doc: Absent with values-only.
        type: nest
        nested-attributes: counter
        multi-attr: true
      -
        name: values
        doc: |
          With values-only, the value of each counter in order. Absent if the
          source has never been read.
        type: binary
        sub-type: u64
      -
        name: saturated
        doc: |
          The position within this source, from 0, of a counter that is stuck
          at its maximum in the device.
        type: u32
        multi-attr: true
  -
    name: stat
    attributes:
      -
        name: pad
        type: pad
      -
        name: dev-index
        doc: The device's index, as in RDMA netlink.
        type: u32
      -
        name: dev-name
        type: string
        checks:
          max-len: 63
      -
        name: generation
        doc: |
          Differs for each registration of a device since boot. Totals start
          from zero with a new one.
        type: u64
      -
        name: port
        doc: Absent for the device scope.
        type: u32
      -
        name: scope
        doc: In a request, one for each scope that is wanted; by default all are.
        type: u32
        enum: scope
        multi-attr: true
      -
        name: layout
        doc: |
          Messages with the same generation, port and layout have the same
          sources and counters in the same order, given the same names filter.
        type: u64
      -
        name: source
        type: nest
        nested-attributes: source
        multi-attr: true
      -
        name: tracking
        doc: |
          1 if new QPs of the port are counted by cgroup, 0 if not. Absent
          from a port that cannot count by QP.
        type: u32
        checks:
          max: 1
      -
        name: cgroup-id
        doc: |
          The inode number of the cgroup's directory. In a request, leaves out
          the cgroups that are not this one or below it.
        type: u64
      -
        name: cgroup-path
        doc: |
          Relative to the root of the caller's cgroup namespace. Any bytes
          that a directory name can hold.
        type: string
      -
        name: qps
        doc: How many QPs count for the cgroup and its descendants now.
        type: u32
      -
        name: missed-qps
        doc: |
          How many QPs of the port, or of the cgroup and its descendants, have
          counted as unattributed, wholly or in part, although tracking was on.
          In the reply to track-set, how many running QPs could not be moved.
        type: u64
      -
        name: moved-qps
        doc: How many running QPs were adopted, or let go.
        type: u32
      -
        name: max-age
        doc: |
          The age in milliseconds of the oldest sample that will do. The default
          is the port's lifespan, which is also the least for a caller without
          CAP_NET_ADMIN over the device.
        type: u32
      -
        name: names
        doc: |
          If given, only counters of these names are listed, and only their
          sources are queried. At most max-filters of them.
        type: string
        multi-attr: true
      -
        name: values-only
        doc: Leave out the names, units and kinds.
        type: flag
      -
        name: no-traffic
        doc: |
          Do not enable the optional counters of bytes and packets by QP, where
          the port has such, for as long as tracking is on.
        type: flag

operations:
  list:
    -
      name: snapshot-get
      doc: |
        One message for each device, port, unattributed rest and cgroup, in that
        nesting, with a cgroup after its parent. Lists the devices that the
        caller's network namespace sees and the cgroups inside its cgroup
        namespace. A device or port filter that matches nothing is ENODEV.
        Receive into a buffer of 64 KiB.
      attribute-set: stat
      dump:
        pre: rdmastat-nl-snapshot-start
        post: rdmastat-nl-snapshot-done
        request:
          attributes:
            - dev-index
            - dev-name
            - port
            - scope
            - cgroup-id
            - max-age
            - names
            - values-only
        reply:
          attributes:
            - dev-index
            - dev-name
            - generation
            - port
            - scope
            - layout
            - tracking
            - cgroup-id
            - cgroup-path
            - qps
            - missed-qps
            - source
    -
      name: track-set
      doc: |
        Turn accounting by cgroup on or off for one port, and move the QPs that
        already run where the hardware allows. Repeating it tries those that
        could not be moved again. Needs CAP_NET_ADMIN in the user namespace that
        owns the device's network namespace.
      attribute-set: stat
      do:
        request:
          attributes:
            - dev-index
            - port
            - tracking
            - no-traffic
        reply:
          attributes:
            - moved-qps
            - missed-qps
