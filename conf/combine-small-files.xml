<?xml version="1.0" encoding="UTF-8"?>
<!--
  A file is at least one map, unless the combine format packs files together. Here each split takes
  files until it holds 64 MiB, so four files of 40 MiB pair up. Result: 2 maps.

    splitmr splits -conf conf/combine-small-files.xml -size 40m -size 40m -size 40m -size 40m
-->
<configuration>
  <property>
    <name>mapreduce.job.inputformat.class</name>
    <value>org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat</value>
  </property>
  <property>
    <name>mapreduce.input.fileinputformat.split.maxsize</name>
    <value>67108864</value>
  </property>
</configuration>
