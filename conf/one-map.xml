<?xml version="1.0" encoding="UTF-8"?>
<!--
  The puzzle. A minimum just under the size of a 311,349,250-byte file looks like two maps. But the
  minimum beats the maximum, and the 10,000,000 bytes left over fit in the slop. Result: 1 map.

    splitmr splits -conf conf/one-map.xml -size 311349250
-->
<configuration>
  <property>
    <name>mapreduce.input.fileinputformat.split.minsize</name>
    <value>301349250</value>
  </property>
  <property>
    <name>mapreduce.input.fileinputformat.split.maxsize</name>
    <value>10000</value>
  </property>
</configuration>
