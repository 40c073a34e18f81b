<?xml version="1.0" encoding="UTF-8"?>
<!--
  With no minimum or maximum, a split is a block, here 32 MiB. On HDFS a file keeps the block size
  that it was written with. Result: 10 maps.

    splitmr splits -conf conf/small-blocks.xml -size 311349250
-->
<configuration>
  <property>
    <name>dfs.blocksize</name>
    <value>33554432</value>
  </property>
</configuration>
