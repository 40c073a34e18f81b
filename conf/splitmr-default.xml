<?xml version="1.0" encoding="UTF-8"?>
<!--
  splitmr's defaults. splitmr does not read this file unless told to, and loading it changes
  nothing. Copy it, edit the copy, and pass that with -conf. docs/settings.md has every key,
  including those with no default.
-->
<configuration>

  <!-- ==== Splits: size = max(minsize, min(maxsize, blocksize)) ==== -->

  <!-- 128 MiB, as in HDFS. -->
  <property>
    <name>dfs.blocksize</name>
    <value>134217728</value>
  </property>

  <!-- Raise it above the block size for fewer maps. It beats the maximum. -->
  <property>
    <name>mapreduce.input.fileinputformat.split.minsize</name>
    <value>0</value>
  </property>

  <!-- Lower it below the block size for more maps. -->
  <property>
    <name>mapreduce.input.fileinputformat.split.maxsize</name>
    <value>9223372036854775807</value>
  </property>

  <!-- Left out, because setting it at all switches Streaming to the older mapred planner.
  <property>
    <name>mapreduce.job.maps</name>
    <value>2</value>
  </property>
  -->

  <!-- ==== Input (&#9; is a tab) ==== -->

  <!-- Whether to read folders inside an input folder. -->
  <property>
    <name>mapreduce.input.fileinputformat.input.dir.recursive</name>
    <value>false</value>
  </property>

  <!-- If they are not read: true skips them, and false fails the job. -->
  <property>
    <name>mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs</name>
    <value>false</value>
  </property>

  <!-- A class, or one of text, keyvalue, nline, combine and fixed. -->
  <property>
    <name>mapreduce.job.inputformat.class</name>
    <value>org.apache.hadoop.mapreduce.lib.input.TextInputFormat</value>
  </property>

  <!-- Lines of this many bytes or more are skipped. -->
  <property>
    <name>mapreduce.input.linerecordreader.line.maxlength</name>
    <value>2147483647</value>
  </property>

  <!-- For keyvalue: the key is what comes before the first of these. -->
  <property>
    <name>mapreduce.input.keyvaluelinerecordreader.key.value.separator</name>
    <value>&#9;</value>
  </property>

  <!-- For nline: the lines that each map gets. -->
  <property>
    <name>mapreduce.input.lineinputformat.linespermap</name>
    <value>1</value>
  </property>

  <!-- ==== Output ==== -->

  <!-- Each reduce writes one part. 0 makes the job map-only. -->
  <property>
    <name>mapreduce.job.reduces</name>
    <value>1</value>
  </property>

  <!-- Between key and value in the parts. -->
  <property>
    <name>mapreduce.output.textoutputformat.separator</name>
    <value>&#9;</value>
  </property>

  <!-- Whether to compress the parts, with the codec below. -->
  <property>
    <name>mapreduce.output.fileoutputformat.compress</name>
    <value>false</value>
  </property>

  <!-- A class, or one of deflate, gzip, bzip2, zstd and xz. -->
  <property>
    <name>mapreduce.output.fileoutputformat.compress.codec</name>
    <value>org.apache.hadoop.io.compress.DefaultCodec</value>
  </property>

  <!-- ==== Streaming: failure ==== -->

  <!-- A command that is silent for this many milliseconds fails. 0 waits for ever. -->
  <property>
    <name>mapreduce.task.timeout</name>
    <value>600000</value>
  </property>

  <!-- Raise these two to retry failed tasks. -->
  <property>
    <name>mapreduce.map.maxattempts</name>
    <value>1</value>
  </property>
  <property>
    <name>mapreduce.reduce.maxattempts</name>
    <value>1</value>
  </property>

  <!-- Make it false for commands such as grep, which exit with 1 on finding nothing. -->
  <property>
    <name>stream.non.zero.exit.is.failure</name>
    <value>true</value>
  </property>

  <!-- ==== Streaming: the lines that commands read and print ==== -->

  <!-- Between key and value on a command's stdin. -->
  <property>
    <name>stream.map.input.field.separator</name>
    <value>&#9;</value>
  </property>
  <property>
    <name>stream.reduce.input.field.separator</name>
    <value>&#9;</value>
  </property>

  <!-- Between the fields on a command's stdout. -->
  <property>
    <name>stream.map.output.field.separator</name>
    <value>&#9;</value>
  </property>
  <property>
    <name>stream.reduce.output.field.separator</name>
    <value>&#9;</value>
  </property>

  <!-- How many of those fields are the key. -->
  <property>
    <name>stream.num.map.output.key.fields</name>
    <value>1</value>
  </property>
  <property>
    <name>stream.num.reduce.output.key.fields</name>
    <value>1</value>
  </property>

  <!-- Starts a counter or status line on a command's stderr. -->
  <property>
    <name>stream.stderr.reporter.prefix</name>
    <value>reporter:</value>
  </property>

  <!-- ==== Streaming: partitions and order ==== -->

  <!-- KeyFieldBasedPartitioner hashes only some fields of the key. -->
  <property>
    <name>mapreduce.job.partitioner.class</name>
    <value>org.apache.hadoop.mapreduce.lib.partition.HashPartitioner</value>
  </property>

  <!-- KeyFieldBasedComparator orders by fields, as sort does. -->
  <property>
    <name>mapreduce.job.output.key.comparator.class</name>
    <value>org.apache.hadoop.io.Text$Comparator</value>
  </property>

  <!-- Between the fields of a key, for those two classes. -->
  <property>
    <name>mapreduce.map.output.key.field.separator</name>
    <value>&#9;</value>
  </property>

</configuration>
