<?xml version="1.0" encoding="UTF-8"?>
<!--
  The answer to one-map.xml: the minimum and the maximum are both half of the file, so the block
  size has no say. Result: 2 maps.

    splitmr splits -conf conf/two-maps.xml -size 311349250
-->
<configuration>
  <property>
    <name>mapreduce.input.fileinputformat.split.minsize</name>
    <value>155674625</value>
  </property>
  <property>
    <name>mapreduce.input.fileinputformat.split.maxsize</name>
    <value>155674625</value>
  </property>
</configuration>
