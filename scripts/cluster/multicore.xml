<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 16 ranks on each of 256 hosts. They share 25 Gb/s each way, with 5 us between hosts. Within a
     host a message takes 0.3 us and moves at 10 GB/s. -->
<platform version="4.1">
  <cluster id="multicore" prefix="n" suffix="" radical="0-255" speed="1Gf" core="16"
           bw="3.125GBps" lat="2.5us" sharing_policy="SPLITDUPLEX"
           loopback_bw="10GBps" loopback_lat="0.3us"/>
</platform>
