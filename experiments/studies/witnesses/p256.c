/* OpenSSL's constant-time multiple of a point that it has no table for, in affine coordinates. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/ec.h>
#include <openssl/obj_mac.h>

#include "witness.h"

int main(void)
{
    uint64_t words[4];
    draw(words, 4, 0);
    BIGNUM *scalar = BN_lebin2bn((const unsigned char *)words, sizeof words, NULL);
    BIGNUM *x = BN_new(), *y = BN_new();
    BN_CTX *room = BN_CTX_new();
    const EC_GROUP *curve = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1);
    const EC_POINT *base = EC_GROUP_get0_generator(curve);
    EC_POINT *multiple = EC_POINT_new(curve);
    TIMED_ONCE("p256", EC_POINT_mul(curve, multiple, NULL, base, scalar, room);
               EC_POINT_get_affine_coordinates(curve, multiple, x, y, room));
    BN_bn2lebinpad(x, (unsigned char *)words, sizeof words);
    show(words, 4);
    BN_bn2lebinpad(y, (unsigned char *)words, sizeof words);
    show(words, 4);
    return 0;
}
