package bugsieve.guard;

import static java.lang.constant.ConstantDescs.CD_Integer;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.List;
import java.util.Map;

/** Starts methods with a call of Guard.check, through the Class-File API of JDK 24 and later. */
final class Patcher {
    static byte[] patch(byte[] code, Map<String, String> checks) {
        ClassFile files = ClassFile.of();
        return files.transformClass(files.parse(code), (type, member) -> {
            if (member instanceof MethodModel method && checks.containsKey(method.methodName().stringValue())) {
                type.transformMethod(method, (out, part) -> {
                    if (part instanceof CodeModel body) {
                        out.withCode(builder -> {
                            callGuard(builder, checks.get(method.methodName().stringValue()), method);
                            body.forEach(builder);
                        });
                    } else {
                        out.with(part);
                    }
                });
            } else {
                type.with(member);
            }
        });
    }

    private static void callGuard(CodeBuilder out, String check, MethodModel method) {
        List<ClassDesc> parameters = method.methodTypeSymbol().parameterList();
        out.loadConstant(check).loadConstant(parameters.size() + 1).anewarray(CD_Object);
        if (!method.flags().has(AccessFlag.STATIC)) {
            out.dup().loadConstant(0).aload(0).aastore();
        }
        for (int index = 0; index < parameters.size(); index++) {
            if (!parameters.get(index).isPrimitive()) {
                out.dup().loadConstant(index + 1).aload(out.parameterSlot(index)).aastore();
            } else if (parameters.get(index).equals(CD_int)) {
                out.dup().loadConstant(index + 1).iload(out.parameterSlot(index));
                out.invokestatic(CD_Integer, "valueOf", MethodTypeDesc.of(CD_Integer, CD_int)).aastore();
            }
        }
        out.invokestatic(ClassDesc.of("bugsieve.guard.Guard"), "check", MethodTypeDesc.ofDescriptor(Guard.CHECK_TYPE));
    }
}
