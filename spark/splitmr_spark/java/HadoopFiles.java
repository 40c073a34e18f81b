// Answers the program's requests about files at URIs (runtime/frontend/spark/link.cpp), through
// Hadoop's FileSystem. It serves bytes, and knows nothing of records.
package splitmr;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclUtil;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.fs.viewfs.ViewFileSystem;
import org.apache.hadoop.util.ShutdownHookManager;

final class HadoopFiles {
  private final Configuration settings;
  private Path reading;  // A file is read in many small requests, so the latest stays open.
  private FSDataInputStream stream;

  HadoopFiles(Configuration settings) {
    this.settings = settings;
  }

  Message answer(String verb, Message request) throws IOException {
    try {
      List answer = new ArrayList();
      answer.add("ok");
      // A name that is not UTF-8 fails here, and is not taken for another.
      Path path = new Path(
          StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(request.field())).toString());
      if (path.toUri().getPath().isEmpty()) path = new Path(path, "/");
      serve(verb, path.getFileSystem(settings), path, request, answer);
      return Message.of(answer.toArray());
    } catch (Exception error) {
      return Message.failure(error);
    }
  }

  void close() throws IOException {
    reading = null;
    if (stream != null) stream.close();
    stream = null;
  }

  private void serve(String verb, FileSystem system, Path path, Message request, List answer)
      throws IOException {
    if (verb.equals("status")) {
      describe(system, path, answer);
    } else if (verb.equals("list")) {
      for (FileStatus entry : system.listStatus(path)) {
        answer.add(entry.getPath().getName());
        answer.add(entry.isFile() ? "1" : "0");
      }
    } else if (verb.equals("read")) {
      answer.add(read(system, path, request.number(), (int) request.number()));
    } else if (verb.equals("mkdir")) {
      if (system.exists(path)) return;
      require(system.mkdirs(path, new FsPermission((short) request.number())));
      if (path.getName().startsWith(".splitmr-staging-")) removeAtExit(system, path);
    } else if (verb.equals("write")) {
      OutputStream file = system.create(path, false);
      file.write(request.field());
      file.close();
    } else if (verb.equals("upload")) {
      FileSystem local = FileSystem.getLocal(settings).getRaw();
      require(FileUtil.copy(local, new Path(request.text()), system, path, false, false, settings));
    } else if (verb.equals("rename")) {
      // Hadoop would move it into a folder that has the name.
      require(!system.exists(path) && system.rename(new Path(request.text()), path));
    } else if (verb.equals("permit")) {
      copyAccess(system, system.getFileStatus(new Path(request.text())), path);
    } else {
      require(verb.equals("remove") && system.delete(path, request.number() != 0));
    }
  }

  // Nothing if it is not there.
  private void describe(FileSystem system, Path path, List answer) throws IOException {
    try {
      FileStatus status = system.getFileStatus(path);
      answer.add(status.isFile() ? "1" : "0");
      answer.add(Long.valueOf(status.getLen()));
      answer.add(Long.valueOf(status.getModificationTime()));
      answer.add(identity(system instanceof ViewFileSystem ? system.resolvePath(path) : status.getPath()));
    } catch (FileNotFoundException absent) {
      return;
    } catch (IllegalArgumentException noNameOfAFile) {  // such as a list of URIs
      return;
    }
  }

  // The same for each spelling of a file, so that no output can replace an input. For a local file it
  // is the path.
  private String identity(Path real) throws IOException {
    FileSystem system = real.getFileSystem(settings);
    URI uri = real.toUri();
    if (uri.getScheme().equals("file")) return uri.getPath();
    String service = system.getCanonicalServiceName();
    return "on " + (service != null ? service : uri.getAuthority()) + uri.getPath();
  }

  private byte[] read(FileSystem system, Path path, long offset, int length) throws IOException {
    if (!path.equals(reading)) {
      close();
      stream = system.open(path);
      reading = path;
    }
    byte[] bytes = new byte[length];
    int done = 0;
    if (stream.getPos() != offset) stream.seek(offset);
    while (done < length) {
      int count = stream.read(bytes, done, length - done);
      if (count < 0) return Arrays.copyOf(bytes, done);
      done += count;
    }
    return bytes;
  }

  // In case the program is stopped. By this priority Spark has ended, and file systems are still open.
  private static void removeAtExit(final FileSystem system, final Path path) {
    ShutdownHookManager.get().addShutdownHook(new Runnable() {
      public void run() {
        try {
          system.delete(path, true);
        } catch (IOException error) {
          error.printStackTrace();
        }
      }
    }, FileSystem.SHUTDOWN_HOOK_PRIORITY + 1);
  }

  // What replaces an output is open to no more people than that was.
  private static void copyAccess(FileSystem system, FileStatus old, Path path) throws IOException {
    FileStatus status = system.getFileStatus(path);
    if (!status.getGroup().equals(old.getGroup())) system.setOwner(path, null, old.getGroup());
    system.setPermission(path, old.getPermission());
    if (old.hasAcl()) {
      List entries = system.getAclStatus(old.getPath()).getEntries();
      system.setAcl(path, AclUtil.getAclFromPermAndEntries(old.getPermission(), entries));
    }
    if (old.isFile()) return;
    int common = 0777;
    for (FileStatus file : system.listStatus(old.getPath())) common &= file.getPermission().toShort();
    for (FileStatus file : system.listStatus(path)) {
      short mode = (short) (file.getPermission().toShort() & common);
      if (file.isFile()) system.setPermission(file.getPath(), new FsPermission(mode));
    }
  }

  private static void require(boolean isDone) throws IOException {
    if (!isDone) throw new IOException("the file system refused");
  }
}
