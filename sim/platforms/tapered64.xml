<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Eight leaves of eight hosts, each leaf with one link to the only spine: a taper of 8 to 1. -->
<platform version="4.1">
  <cluster id="net" prefix="h" suffix="" radical="0-63" speed="10Gf" core="4"
           topology="FAT_TREE" topo_parameters="2;8,8;1,1;1,1"
           bw="100Gbps" lat="500ns" sharing_policy="SPLITDUPLEX"
           loopback_bw="400Gbps" loopback_lat="200ns"/>
</platform>
