<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- One rank on each of 4,096 hosts, all on one switch: 100 Gb/s each way, 1.2 us between hosts. -->
<platform version="4.1">
  <cluster id="flat" prefix="n" suffix="" radical="0-4095" speed="1Gf" core="1"
           bw="12.5GBps" lat="0.6us" sharing_policy="SPLITDUPLEX"/>
</platform>
