import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Writes a platform and build tools into a folder. Arguments: Robolectric's android-all jar, and the folder. */
public final class CompileOnlySdk {
    private static final Pattern FRAMEWORK_CLASS =
            Pattern.compile("((?:android|dalvik|javax|org/json|org/xml\\w*|org/w3c|com/android/internal)/.*)\\.class");
    private static final Pattern FRAMEWORK_RESOURCE =
            Pattern.compile("(res/.*[^/]|resources\\.arsc|AndroidManifest\\.xml)");

    /** In a JDK's ct.sym, the folders whose name holds an H are the signatures of Java 17. */
    private static final Pattern JAVA_CLASS =
            Pattern.compile("\\w*H\\w*/java\\.(?:base|logging|sql)/(javax?/.*)\\.sig");

    /** The plug-in checks that these exist, then uses its own aapt2 and R8. */
    private static final List<String> UNUSED_TOOLS =
            List.of("aapt", "aapt2", "aidl", "dexdump", "split-select", "zipalign", "llvm-rs-cc", "bcc_compat", "lld");

    public static void main(String[] arguments) throws IOException {
        Path sdk = Path.of(arguments[1]);
        writePlatform(Path.of(arguments[0]), Files.createDirectories(sdk.resolve("platforms/android-36")));
        writeBuildTools(Files.createDirectories(sdk.resolve("build-tools/36.0.0")));
    }

    private static void writePlatform(Path framework, Path platform) throws IOException {
        Map<String, byte[]> java = read(Path.of(System.getProperty("java.home"), "lib", "ct.sym"), JAVA_CLASS);
        Map<String, byte[]> classes = read(framework, FRAMEWORK_CLASS);
        classes.putAll(java);

        Map<String, byte[]> androidJar = Stubs.of(classes);
        androidJar.putAll(read(framework, FRAMEWORK_RESOURCE));
        writeJar(platform.resolve("android.jar"), androidJar);
        writeJar(platform.resolve("core-for-system-modules.jar"), Stubs.of(java));

        Files.write(platform.resolve("build.prop"), read(framework, Pattern.compile("(build\\.prop)")).get("build.prop"));
        Files.writeString(platform.resolve("framework.aidl"), "");
        Files.writeString(platform.resolve("source.properties"), """
                Pkg.Revision=1
                AndroidVersion.ApiLevel=36
                Platform.Version=16
                Layoutlib.Api=15
                Layoutlib.Revision=1
                """);
    }

    private static void writeBuildTools(Path tools) throws IOException {
        for (String tool : UNUSED_TOOLS) {
            Files.writeString(tools.resolve(tool), "");
        }
        writeJar(tools.resolve("core-lambda-stubs.jar"), Map.of());
        Files.writeString(tools.resolve("source.properties"), "Pkg.Revision=36.0.0\n");
    }

    /** Returns the members whose name matches, keyed by the pattern's first group. */
    private static Map<String, byte[]> read(Path archive, Pattern name) throws IOException {
        Map<String, byte[]> members = new TreeMap<>();
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                var match = name.matcher(entry.getName());
                if (match.matches()) {
                    members.put(match.group(1), zip.getInputStream(entry).readAllBytes());
                }
            }
        }
        return members;
    }

    private static void writeJar(Path jar, Map<String, byte[]> members) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            zip.setLevel(Deflater.BEST_SPEED);
            for (var member : members.entrySet()) {
                zip.putNextEntry(new ZipEntry(member.getKey()));
                zip.write(member.getValue());
            }
        }
    }
}
