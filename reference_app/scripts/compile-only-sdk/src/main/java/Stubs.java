import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ACC_PROTECTED;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.V17;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Reduces classes to their visible members, with bodies that throw, as in Google's android.jar. */
final class Stubs extends ClassVisitor {
    private final Set<String> known;

    private Stubs(ClassVisitor output, Set<String> known) {
        super(ASM9, output);
        this.known = known;
    }

    /** Takes class files by class name, and returns their stubs by file name. */
    static Map<String, byte[]> of(Map<String, byte[]> classes) {
        Map<String, byte[]> stubs = new TreeMap<>();
        classes.forEach((name, bytes) -> {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            new ClassReader(bytes).accept(new Stubs(writer, classes.keySet()), ClassReader.SKIP_CODE);
            stubs.put(name + ".class", writer.toByteArray());
        });
        return stubs;
    }

    @Override
    public void visit(int version, int access, String name, String signature, String parent, String[] interfaces) {
        String[] present = Arrays.stream(interfaces).filter(known::contains).toArray(String[]::new);
        super.visit(V17, access, name, present.length == interfaces.length ? signature : null, parent, present);
    }

    @Override
    public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object value) {
        boolean keep = isVisible(access) && isKnown(Type.getType(descriptor));
        return keep ? super.visitField(access, name, descriptor, signature, value) : null;
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        if (!isVisible(access) || !isKnown(Type.getMethodType(descriptor))) {
            return null;
        }
        MethodVisitor method = super.visitMethod(access, name, descriptor, signature, thrown);
        if ((access & (ACC_ABSTRACT | ACC_NATIVE)) != 0) {
            return method;
        }
        return new MethodVisitor(ASM9, method) {
            @Override
            public void visitEnd() {
                visitCode();
                visitInsn(ACONST_NULL);
                visitInsn(ATHROW);
                visitMaxs(0, 0);
                super.visitEnd();
            }
        };
    }

    private static boolean isVisible(int access) {
        return (access & (ACC_PUBLIC | ACC_PROTECTED)) != 0;
    }

    /** R8 fails on a member whose types are not in the jar. */
    private boolean isKnown(Type type) {
        return switch (type.getSort()) {
            case Type.METHOD -> isKnown(type.getReturnType()) && Arrays.stream(type.getArgumentTypes()).allMatch(this::isKnown);
            case Type.ARRAY -> isKnown(type.getElementType());
            case Type.OBJECT -> known.contains(type.getInternalName());
            default -> true;
        };
    }
}
