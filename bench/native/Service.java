import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import jdk.jfr.Event;
import jdk.jfr.Name;

/** What jfr.js records: threads that compute, allocate, contend for a lock and write a file. */
public class Service {
  @Name("service.Request")
  static class Request extends Event {
    String route;
    int items;
  }

  static final Pattern FIELD = Pattern.compile("(\\w+)=(\\d+)");
  static final TreeMap<String, List<Integer>> INDEX = new TreeMap<>();

  static String render(int items, int depth) {
    if (depth > 0) return render(items, depth - 1).trim();
    return IntStream.range(0, items)
        .mapToObj(i -> String.format("key%d=%d", i * 7919 % 1000, i))
        .sorted()
        .collect(Collectors.joining("&"));
  }

  static synchronized void store(String text) {
    if (INDEX.size() > 900) INDEX.clear();
    for (var match = FIELD.matcher(text); match.find(); ) {
      INDEX.computeIfAbsent(match.group(1), key -> new ArrayList<>()).add(match.end());
    }
  }

  static Void serve(Path log, long end) throws Exception {
    for (int number = 0; System.nanoTime() < end; number++) {
      var request = new Request();
      request.begin();
      request.route = "/orders/" + number % 50;
      request.items = 100 + number * 31 % 1500;
      String text = render(request.items, number % 24);
      store(text);
      if (number % 8 == 0) Files.writeString(log, text);
      request.commit();
    }
    return null;
  }

  /** Takes a file to write to, and how many seconds to run. */
  public static void main(String[] arguments) throws Exception {
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(arguments[1]));
    var pool = Executors.newFixedThreadPool(4);
    for (int i = 0; i < 4; i++) pool.submit(() -> serve(Path.of(arguments[0]), end));
    pool.shutdown();
    pool.awaitTermination(1, TimeUnit.HOURS);
  }
}
