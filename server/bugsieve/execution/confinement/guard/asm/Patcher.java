package bugsieve.guard;

import java.util.Map;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Starts methods with a call of Guard.check, through the copy of ASM that JDKs 11 to 23 hold. */
final class Patcher implements Opcodes {
    /** ASM's API level: 7 reads JDK 11's classes, whose constant for it is still experimental, and 8 reads records. */
    private static final int API = Runtime.version().feature() > 11 ? 7 << 16 : 6 << 16;

    static byte[] patch(byte[] code, Map<String, String> checks) {
        ClassReader reader = new ClassReader(code);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(new ClassVisitor(API, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                MethodVisitor out = super.visitMethod(access, name, type, generic, thrown);
                return !checks.containsKey(name) ? out : new MethodVisitor(API, out) {
                    @Override
                    public void visitCode() {
                        super.visitCode();
                        callGuard(out, checks.get(name), (access & ACC_STATIC) != 0, Type.getArgumentTypes(type));
                    }
                };
            }
        }, 0);
        return writer.toByteArray();
    }

    private static void callGuard(MethodVisitor out, String check, boolean isStatic, Type[] parameters) {
        out.visitLdcInsn(check);
        out.visitLdcInsn(parameters.length + 1);
        out.visitTypeInsn(ANEWARRAY, "java/lang/Object");
        int slot = 0;
        if (!isStatic) {
            store(out, 0, slot++, Type.getType(Object.class));
        }
        for (int index = 0; index < parameters.length; index++) {
            store(out, index + 1, slot, parameters[index]);
            slot += parameters[index].getSize();
        }
        out.visitMethodInsn(INVOKESTATIC, "bugsieve/guard/Guard", "check", Guard.CHECK_TYPE, false);
    }

    private static void store(MethodVisitor out, int index, int slot, Type type) {
        if (type.getSort() == Type.INT || type.getSort() >= Type.ARRAY) {
            out.visitInsn(DUP);
            out.visitLdcInsn(index);
            out.visitVarInsn(type.getOpcode(ILOAD), slot);
            if (type.getSort() == Type.INT) {
                out.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
            }
            out.visitInsn(AASTORE);
        }
    }
}
