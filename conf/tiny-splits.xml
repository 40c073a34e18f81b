<?xml version="1.0" encoding="UTF-8"?>
<!--
  The maximum of one-map.xml without its minimum. Now it wins, and starting a task costs more than
  reading its split. Result: 31,135 maps.

    splitmr splits -conf conf/tiny-splits.xml -size 311349250
-->
<configuration>
  <property>
    <name>mapreduce.input.fileinputformat.split.maxsize</name>
    <value>10000</value>
  </property>
</configuration>
