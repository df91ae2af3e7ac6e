package dev.tessera.bench.peer;

import dev.tessera.bench.workload.DictionaryValues;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kylin.common.KylinConfig;
import org.apache.kylin.dict.AppendTrieDictionary;
import org.apache.kylin.dict.global.AppendTrieDictionaryBuilder;

/**
 * Kylin's global dictionary, in process, on a local folder. The request is {@code FOLDER NAME VALUES}; the reply is the seconds
 * to add the values, and the median to look them up. It is built by one thread, as Kylin does, and read by one for each core.
 */
public final class KylinPeer {
    private static final int BATCH = 32_768;

    private KylinPeer() {}

    public static void main(String[] arguments) {
        Requests.serve(
                request -> run(request.get(0), request.get(1), new DictionaryValues(Integer.parseInt(request.get(2)))));
    }

    private static List<List<Double>> run(String folder, String name, DictionaryValues values) throws IOException {
        Properties settings = new Properties();
        settings.setProperty(
                "kylin.env.hdfs-working-dir", Path.of(folder).toUri().toString());
        KylinConfig.setKylinConfigInEnvIfMissing(settings);
        KylinConfig config = KylinConfig.getInstanceFromEnv();
        String place = config.getHdfsWorkingDirectory() + "resources/GlobalDict/" + name + "/";
        String[] strings =
                IntStream.range(0, values.count()).mapToObj(values::text).toArray(String[]::new);
        long start = System.nanoTime();
        AppendTrieDictionaryBuilder builder =
                new AppendTrieDictionaryBuilder(place, config.getAppendDictEntrySize(), true);
        for (String value : strings) {
            builder.addValue(value);
        }
        AppendTrieDictionary<?> dictionary = builder.build(0);
        long built = System.nanoTime();
        int[] ids = new int[values.count()];
        double[] lookups = new double[DictionaryValues.LOOKUP_PASSES];
        for (int pass = 0; pass < lookups.length; pass++) {
            long before = System.nanoTime();
            IntStream.rangeClosed(0, ids.length / BATCH).parallel().forEach(batch -> {
                byte[] value = new byte[DictionaryValues.BYTES];
                for (int position = batch * BATCH; position < Math.min(ids.length, (batch + 1) * BATCH); position++) {
                    values.write(values.shuffled(position), value, 0);
                    ids[position] = dictionary.getIdFromValueBytesWithoutCache(value, 0, value.length, 0);
                }
            });
            lookups[pass] = (double) (System.nanoTime() - before) / 1e9;
        }
        Arrays.sort(lookups);
        for (int position = 0; position < ids.length; position++) {
            if (ids[position] != values.shuffled(position) + 1) {
                throw new IllegalStateException("value " + values.shuffled(position) + " has the id " + ids[position]);
            }
        }
        return List.of(List.of((double) (built - start) / 1e9, lookups[lookups.length / 2]));
    }
}
