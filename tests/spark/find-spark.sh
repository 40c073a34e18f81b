# shellcheck shell=bash
# Sourced, this sets PYSPARK_PYTHON unless the user has named a Spark. The Hadoop oracle takes its
# jars from conda-forge's pyspark, and installs that when it first runs.
if [[ -z ${PYSPARK_PYTHON:-}${SPARK_HOME:-} ]]; then
  export PYSPARK_PYTHON=${XDG_CACHE_HOME:-$HOME/.cache}/splitmr-peers/hadoop/bin/python3
  if [[ ! -e ${PYSPARK_PYTHON%/bin/*}/.installed ]]; then
    HADOOP_JARS='' "$(dirname "${BASH_SOURCE[0]}")/../hadoop/oracle" splits "${BASH_SOURCE[0]}" >/dev/null
  fi
fi
export SPARK_LOCAL_IP=127.0.0.1
