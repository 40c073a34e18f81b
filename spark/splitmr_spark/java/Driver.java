// The Spark application. It does what the job's program asks (runtime/frontend/spark/driver.cpp).
package splitmr;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.util.Utils;

public final class Driver {
  static final String BUNDLE = "splitmr-bundle.tgz";
  private static final String LIBRARIES = "splitmr-libraries.zip";  // bundle.py names it too
  private static final long MIB_FOR_JAVA = 256;  // beside its heap
  private static final String ATTEMPTS = "spark.task.maxFailures";

  private final SparkConf settings = new SparkConf();
  private String folder;
  private String[] command;
  private JavaSparkContext spark;  // once a stage needs it

  // The pipe from the program, the pipe to it, the attempts that it wants and the fewest that will
  // do, the bundle's folder, and then a task's command.
  public static void main(String[] arguments) throws IOException {
    DataInputStream in = new DataInputStream(new FileInputStream(arguments[0]));
    DataOutputStream out = new DataOutputStream(new FileOutputStream(arguments[1]));
    Driver driver = new Driver();
    driver.configure(Integer.parseInt(arguments[2]), Integer.parseInt(arguments[3]));
    driver.folder = arguments[4];
    driver.command = (String[]) Arrays.copyOfRange(arguments, 5, arguments.length);
    HadoopFiles files = new HadoopFiles(SparkHadoopUtil.get().newConfiguration(driver.settings));
    for (Message request = Message.read(in); request != null; request = Message.read(in)) {
      String verb = request.text();
      Message answer = verb.equals("run") ? driver.run(request)
          : verb.equals("ship") ? driver.ship(request) : files.answer(verb, request);
      answer.write(out);
    }
    System.exit(0);
  }

  private void configure(int attempts, int fewestAttempts) {
    // Blocks are arrays of bytes, which Java's own serializer would hold on to.
    settings.setIfMissing("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    settings.setIfMissing("spark.shuffle.compress", "false");
    // Tasks run outside Java's heap.
    long heap = settings.getSizeAsMb("spark.executor.memory", "1g");
    settings.setIfMissing("spark.executor.memoryOverhead", (MIB_FOR_JAVA + heap / 2) + "m");
    if (attempts > 0) settings.setIfMissing(ATTEMPTS, "" + attempts);

    String master = settings.get("spark.master");
    if (!master.startsWith("local")) return;
    Utils.setCustomHostname("127.0.0.1");
    settings.setIfMissing("spark.driver.host", "127.0.0.1");
    settings.setIfMissing("spark.ui.enabled", "false");
    // A local master takes its number of attempts from its name alone.
    Matcher local = Pattern.compile("local(?:\\[([^,]+)\\])?").matcher(master);
    if (local.matches()) {
      String threads = local.group(1) == null ? "1" : local.group(1);
      settings.setMaster("local[" + threads + "," + settings.getInt(ATTEMPTS, fewestAttempts) + "]");
    }
  }

  private void startSpark() {
    if (spark != null) return;
    spark = new JavaSparkContext(settings);
    spark.sc().addArchive(folder + "/" + BUNDLE);
  }

  // Sends the executors a second archive, of libraries that the program turned out to need.
  private Message ship(Message paths) throws IOException {
    File archive = new File(folder, LIBRARIES);
    if (archive.exists()) return Message.of("ok");  // An earlier step has sent them.
    try {
      ZipOutputStream zip = new ZipOutputStream(new FileOutputStream(archive));
      zip.setLevel(0);
      while (paths.hasMore()) {
        File library = new File(paths.text());
        zip.putNextEntry(new ZipEntry(library.getName()));
        zip.write(Files.readAllBytes(library.toPath()));
      }
      zip.close();
      startSpark();
      spark.sc().addArchive(archive.getPath());
      return Message.of("ok");
    } catch (Throwable error) {
      return Message.failure(error);
    }
  }

  private Stage makeStage(byte[] job) throws IOException {
    startSpark();
    Stage stage = new Stage();
    stage.command = command;
    stage.job = job;
    ByteArrayOutputStream hadoop = new ByteArrayOutputStream();
    spark.hadoopConfiguration().write(new DataOutputStream(hadoop));
    stage.hadoopSettings = hadoop.toByteArray();
    if (spark.sc().isLocal()) {
      stage.localSlots = spark.sc().defaultParallelism();
    } else {
      long overhead = settings.getSizeAsMb("spark.executor.memoryOverhead");
      stage.memory = Math.max(overhead - MIB_FOR_JAVA, 1L) << 20;
    }
    stage.reports = spark.sc().collectionAccumulator();
    return stage;
  }

  // Answers with 1 and each task's report and log, or with 0 and a failed task's status and log.
  private Message run(Message request) throws IOException {
    List answer = new ArrayList();
    answer.add("ok");
    try {
      Stage stage = makeStage(request.field());
      int reduces = (int) request.number();
      List maps = new ArrayList();
      while (request.hasMore()) maps.add(request.field());

      JavaPairRDD blocks = spark.parallelize(maps, Math.max(maps.size(), 1)).flatMapToPair(stage);
      if (reduces == 0) {
        blocks.count();
      } else {
        blocks.partitionBy(new HashPartitioner(reduces)).foreachPartition(new Stage.Reduce(stage));
      }
      answer.add("1");
      for (Object report : stage.reports.value()) addFields((byte[]) report, answer);
    } catch (Throwable error) {
      Matcher said = Pattern.compile(Task.MARK + "([A-Za-z0-9+/=]+)").matcher(error.toString());
      if (!said.find()) return Message.failure(error);
      answer.add("0");
      addFields(Base64.getDecoder().decode(said.group(1)), answer);
    }
    return Message.of(answer.toArray());
  }

  private static void addFields(byte[] bytes, List fields) {
    for (Message message = new Message(bytes); message.hasMore();) fields.add(message.field());
  }
}
